# Write how many method instances the package `name` has precompiled.
module SnoopCollapseCached
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "..", "shared", "request.jl"))
include(joinpath(@__DIR__, "..", "shared", "reply.jl"))
include(joinpath(@__DIR__, "..", "shared", "load.jl"))

attempt() do
    Base.require(Base.PkgId(Base.UUID(setting("uuid")), setting("name")))
    reply(call_recorder(:precompiled_instances, setting("name")))
end
exit()  # before Julia calls a `main` that a package exports

end
