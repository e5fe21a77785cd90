# Write how many method instances the package `name` has precompiled.
module SnoopCollapseCached
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "request.jl"))
include(joinpath(@__DIR__, "load.jl"))

attempt() do
    Base.require(Base.PkgId(Base.UUID(setting("uuid")), setting("name")))
    write(joinpath(folder, "cached"), string(call_recorder(:precompiled_instances, setting("name"))))
end
exit()  # before Julia calls a `main` that a package exports

end
