# Written by `snoopcollapse heal`. Once the script has loaded the packages that a cache is for, this loads that cache.
# Julia checks it against their versions, as it does any package.
#
# All that runs at each start is precompiled, with concrete types so that no package invalidates it.
module __NAME__

include("loads.jl")

mutable struct Cache
    id::Base.PkgId
    packages::Vector{Base.PkgId}
    seconds::Float64  # that its code took to compile
    is_tried::Bool
end

const CACHES = Cache[__CACHES__]

mutable struct Run
    folder::String
    errors::Any         # stderr, before the script could redirect it
    output::Any         # for what is printed while a cache precompiles
    loads::Vector{Any}  # as `package_loads` takes them
    loaded::Vector{Base.PkgId}
    problem::Any
    nanoseconds::UInt64
end

const RUN = Run("", nothing, devnull, Any[], Base.PkgId[], nothing, 0)

function start(folder::String)
    RUN.folder, RUN.errors = folder, stderr
    for cache in CACHES, id in cache.packages
        haskey(Base.loaded_modules, id) && note(id)
    end
    push!(Base.package_callbacks, after_load)
    atexit(at_exit)
    use_what_is_due()
end

function note(id::Base.PkgId)
    id in RUN.loaded && return
    push!(RUN.loaded, id)
    push!(RUN.loads, id)
    push!(RUN.loads, surroundings())
end

function after_load(id::Base.PkgId)
    for cache in CACHES
        id in cache.packages && note(id)
    end
    use_what_is_due()
end

function use_what_is_due()
    for cache in CACHES
        if !cache.is_tried && all(in(RUN.loaded), cache.packages)
            cache.is_tried = true
            began = time_ns()
            use(cache)
            RUN.nanoseconds += time_ns() - began
        end
    end
end

"Load a cache, after precompiling it if need be. The script's load path and its workers see nothing of that."
function use(cache::Cache)
    folder, looked_up, tells_workers = joinpath(RUN.folder, "caches", cache.id.name), Base.LOADING_CACHE[], Base.toplevel_load[]
    Base.LOADING_CACHE[], Base.toplevel_load[] = nothing, false
    push!(LOAD_PATH, folder)
    try
        is_fresh(cache) || Base.invokelatest(build, cache)
        Base.invokelatest(Base.require, cache.id)
    catch problem
        problem isa InterruptException && rethrow()
        Base.invokelatest(give_up, problem isa ErrorException ? problem.msg : "Julia could not load it")
    finally
        filter!(entry -> entry != folder, LOAD_PATH)
        Base.LOADING_CACHE[], Base.toplevel_load[] = looked_up, tells_workers
    end
end

__LOAD_SPEC__
"Whether there is a cache file that would load no package but those that the script has loaded."
function is_fresh(cache::Cache)
    source = joinpath(RUN.folder, "caches", cache.id.name, "src", cache.id.name * ".jl")
    for file in Base.invokelatest(Base.find_all_in_cache_path, cache.id)::Vector{String}
        state = Base.invokelatest(Base.stale_cachefile, Base.invokelatest(load_spec, cache.id, source), file)
        state !== true && all(dependency -> dependency isa Module, getfield(state, 1)::Vector{Any}) && return true
    end
    return false
end

"Precompile a cache. That starts a process, which draws random numbers, so the script's generator is put back."
function build(cache::Cache)
    Base.JLOptions().use_compiled_modules == 1 || error("this Julia is told not to precompile")
    for id in cache.packages
        is_cached = Base.in_sysimage(id) || Base.pkgorigins[id].cachepath !== nothing
        is_cached || error(id.name, " is not precompiled")
    end
    RUN.errors isa Base.TTY && println(RUN.errors, "Precompiling ", nameof(@__MODULE__), " for these packages, once.")
    task = current_task()
    random = [field => getfield(task, field) for field in fieldnames(Task) if startswith(String(field), "rngState")]
    file, stream = mktemp(; cleanup = false)
    close(stream)
    try
        write(file, repr(package_loads(RUN.loads, copy(ENV)); context = :module => Base))
        # The plain script's code is compiled for this CPU. Code for another may round differently.
        withenv("SNOOPCOLLAPSE_LOADS" => file, "JULIA_CPU_TARGET" => nothing) do
            Base.compilecache(cache.id, RUN.output, RUN.output)
        end
    catch problem
        problem isa InterruptException ? rethrow() : error("it did not precompile")
    finally
        rm(file)
        foreach(pair -> setfield!(task, pair.first, pair.second), random)
    end
    is_fresh(cache) || error("it does not fit the packages that are loaded")
end

function give_up(reason)
    RUN.problem === nothing || return
    RUN.problem = reason
    try
        println(RUN.errors, nameof(@__MODULE__), " is not used, as ", reason, ". Run `snoopcollapse heal` again.")
    catch  # the script has closed its stderr
    end
end

"Tell the user if most of the gain was lost because this run of the script did not load one of its packages."
function at_exit()
    balance = 0.0
    for cache in CACHES
        balance += cache.is_tried ? cache.seconds : -cache.seconds
    end
    balance < 0 && Base.invokelatest(give_up, "the script did not load " * first(filter(!in(RUN.loaded), CACHES[end].packages)).name)
    return nothing
end

precompile(start, (String,))
precompile(after_load, (Base.PkgId,))
precompile(at_exit, ())

end
