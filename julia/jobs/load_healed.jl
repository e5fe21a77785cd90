# Load a script's packages as the healed command does, and run none of the script. The healed folder's
# start.jl then precompiles its caches.
module SnoopCollapseHealed
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/clock.jl")
include("../shared/replay.jl")

function cache_bytes(id)
    file = Base.pkgorigins[id].cachepath
    return filesize(file) + filesize(splitext(file)[1] * "." * Base.Libc.Libdl.dlext)
end

attempt() do
    start = setting("start")
    starting = seconds_of(() -> Base.include(Main, start))
    loader = get(Base.loaded_modules, Base.PkgId(Base.UUID(setting("uuid")), setting("name")), nothing)
    loader === nothing && error("Julia could not load ", start)
    run, caches = Base.invokelatest(getglobal, loader, :RUN), Base.invokelatest(getglobal, loader, :CACHES)
    run.nanoseconds, run.errors, run.output = 0, devnull, stderr
    replay_loads(load_as_script, requested_loads())
    run.problem === nothing || return reply((; run.problem))
    disk_bytes = sum(cache -> cache_bytes(cache.id), caches; init = 0)
    reply((; problem = nothing, seconds = starting + run.nanoseconds / 1e9, disk_bytes))
end
exit()  # before Julia calls a `main` that a package exports

end
