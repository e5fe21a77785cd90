# Write what the package `name` is, as loaded: see src/judge/observe.jl.
module SnoopCollapseObserve
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "..", "shared", "request.jl"))
include(joinpath(@__DIR__, "..", "shared", "load.jl"))

attempt() do
    root = Base.require(Base.PkgId(Base.UUID(setting("uuid")), setting("name")))
    # An extension loads only with the packages that trigger it.
    setting("extensions") === nothing || foreach(load, [listed("preload"); listed("packages")])
    call_recorder(:write_observation, folder, root)
end
exit()  # before Julia calls a `main` that a package exports

end
