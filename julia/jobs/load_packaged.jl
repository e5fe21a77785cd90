# Precompile and load the package `name` that was made from a script. Write its price, its closures, and the
# signatures that it has.
module SnoopCollapsePackaged
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/replay.jl")
include("../shared/load.jl")

function exists(scope, signature)
    try
        return Core.eval(scope, Meta.parse(signature)) isa Type
    catch
        return false
    end
end

attempt() do
    replay_loads(load_as_script, joinpath(folder, "loads"))
    id = Base.identify_package(setting("name"))
    precompiling = @elapsed caches = Base.compilecache(id)
    caches isa Tuple ||
        error("Julia cannot precompile it, as a package that it loads has `__precompile__(false)`")
    loading = @elapsed package = Base.require(id)
    scope = Core.eval(package, :(PrecompileSignatures.Loaded))
    reply((;
        precompiled = (; seconds = precompiling, disk_bytes = sum(filesize, filter(!isnothing, caches))),
        load_seconds = loading,
        existing = findall(signature -> exists(scope, signature), listed("signatures")) .- 1,
        closures = Json(call_recorder(:closures_json, package))))
end
exit()  # before Julia calls a `main` that a package exports

end
