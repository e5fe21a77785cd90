# Run the workload while some methods of the package `name` are compared with their fallbacks: see compare.jl.
module SnoopCollapseWorkload

include("../shared/request.jl")
include("../src/record/evaluate.jl")
include("../shared/compare.jl")

attempt() do
    foreach(load, [listed("preload"); listed("packages")])
    SnoopCollapseCompare.start(folder, Base.PkgId(Base.UUID(setting("uuid")), setting("name")), "reply")
    setting("code") === nothing || evaluate(setting("code"), "code", setting("code_file"))
    setting("workload") === nothing || run_as_program(setting("workload"), setting("workload_file"))
end
exit()  # before Julia calls a `main` again

end
