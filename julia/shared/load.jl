# Load the recorder, once the user's code has run.

# These are the depots at the start, since the recorded code may change where Julia looks for packages and keeps
# their caches.
const DEPOTS = copy(DEPOT_PATH)

const RECORDER_FOLDER = dirname(Base.source_dir())

const RECORDER = Base.PkgId(Base.UUID("5c1a7e0d-3b8f-4c62-9d41-7f2e6a90b3c5"), "SnoopCollapse")

call_in(recorder, name, arguments...) =
    Base.invokelatest(Base.invokelatest(getglobal, recorder, name), arguments...)

"Call a function of the SnoopCollapse package beside this file."
call_recorder(name, arguments...) = call_in(full_recorder(), name, arguments...)

"""
Call a function that the small recorder has too, and use that one if the package does not load. The reason then
stays in the request's `folder`, so that its later processes switch the load-time log on and do not try again.
"""
function call_either_recorder(folder, name, arguments...)
    reason, recorder = joinpath(folder, "unloadable"), nothing
    try
        isfile(reason) || (recorder = full_recorder())
    catch problem
        problem isa ErrorException || rethrow()
        write(reason, problem.msg)
        write(joinpath(folder, "log"), "")
    end
    if recorder === nothing
        recorder = Base.include(Module(), joinpath(RECORDER_FOLDER, "src", "small_recorder.jl"))
    end
    return call_in(recorder, name, arguments...)
end

"Load the package, and leave the user's project alone."
function full_recorder()
    Base.LOADING_CACHE[] = nothing  # still set if a package exited while loading, and it fixes the load path
    depots = copy(DEPOT_PATH)
    append!(empty!(DEPOT_PATH), DEPOTS)
    pushfirst!(LOAD_PATH, joinpath(RECORDER_FOLDER, "recorder"))
    # In a notebook Julia 1.10 would leave precompiling to Pkg, which instantiates the user's project.
    was_interactive = isinteractive()
    setglobal!(Base, :is_interactive, false)
    # Most of precompiling the recorder is LLVM's work, for which Julia would use only half of the cores.
    has_own_threads = haskey(ENV, "JULIA_IMAGE_THREADS")
    has_own_threads || (ENV["JULIA_IMAGE_THREADS"] = string(min(Sys.CPU_THREADS, 8)))
    try
        return Base.require(RECORDER)
    catch problem
        problem isa InterruptException && rethrow()
        error("SnoopCollapse.jl did not load: ", Base.invokelatest(why_unloadable, problem))
    finally
        setglobal!(Base, :is_interactive, was_interactive)
        has_own_threads || delete!(ENV, "JULIA_IMAGE_THREADS")
        popfirst!(LOAD_PATH)
        append!(empty!(DEPOT_PATH), depots)
    end
end

"""
Return why the recorder does not load. Julia throws only that precompiling failed, and prints why. So this
precompiles once more, and keeps what is printed.
"""
function why_unloadable(problem)
    printed = mktemp() do path, output
        try
            Base.compilecache(RECORDER, output, output)
        catch
        end
        read(path, String)
    end
    reason = match(r"ERROR: (?:LoadError: )*(.+)", printed)
    reason === nothing && return sprint(showerror, problem)
    place = match(r"in expression starting at .*[/\\]src[/\\](.+:\d+)", printed)
    return place === nothing ? reason[1] : string(reason[1], " (at ", place[1], ")")
end
