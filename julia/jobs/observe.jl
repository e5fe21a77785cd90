# Describe the package `name` as it is once loaded: see src/judge/observe.jl.
module SnoopCollapseObserve
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/load.jl")

attempt() do
    root = Base.require(Base.PkgId(Base.UUID(setting("uuid")), setting("name")))
    # An extension loads only with the packages that trigger it.
    setting("extensions") === nothing || foreach(load, [listed("preload"); listed("packages")])
    call_recorder(:write_observation, folder, root)
end
exit()  # before Julia calls a `main` that a package exports

end
