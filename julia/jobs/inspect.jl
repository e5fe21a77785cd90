# Write the facts that `fix` needs about the package `name`: see src/inference/facts.jl.
module SnoopCollapseInspect
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/load.jl")
include("../src/record/evaluate.jl")

attempt() do
    root = Base.require(Base.PkgId(Base.UUID(setting("uuid")), setting("name")))
    early = Base.get_world_counter()
    foreach(load, [listed("preload"); listed("packages")])
    # The code and the workload run too, since the specializations that they make also count.
    for name in ("code", "workload")
        setting(name) === nothing || evaluate(setting(name), name, setting(name * "_file"))
    end
    call_recorder(:write_facts, folder, root, early)
end
exit()  # before Julia calls a `main` that a package exports

end
