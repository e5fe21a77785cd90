# Write how many method instances the package `name` has precompiled.
module SnoopCollapseCached
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/load.jl")

attempt() do
    Base.require(Base.PkgId(Base.UUID(setting("uuid")), setting("name")))
    reply(call_recorder(:precompiled_instances, setting("name")))
end
exit()  # before Julia calls a `main` that a package exports

end
