# Precompile the package `name`, and write how long that took and how many bytes its cache has.
module SnoopCollapsePrecompile
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/clock.jl")

attempt() do
    id = Base.identify_package(setting("name"))
    setting("for_this_cpu") === nothing || delete!(ENV, "JULIA_CPU_TARGET")
    local caches
    seconds = seconds_of(() -> caches = Base.compilecache(id))
    caches isa Tuple ||
        error("Julia cannot precompile it, as a package that it loads has `__precompile__(false)`")
    reply((; seconds, disk_bytes = sum(filesize, filter(!isnothing, caches))))
end

end
