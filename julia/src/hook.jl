# Switching Julia's logs on and off. scripts/record.jl includes this file alone, so that nothing
# else of ours is loaded while the log is on: keep it free of other files, docstrings and
# generic code.

# The module that owns the load-time log of Julia 1.12 and later, or `nothing`.
const LOAD_LOG =
    isdefined(Base, :ReinferUtils) ? Base.ReinferUtils :
    isdefined(Base, :StaticData) ? Base.StaticData : nothing

# The switch belongs to the process, and so does this mark: every copy of this file sees it.
is_recording() = get(ENV, "SNOOPCOLLAPSE_RECORDING_PID", "") == string(getpid())

# Switch the logs on. The fields `logmeths` and `logedges` are named as SnoopCompileCore's are.
function start()
    VERSION >= v"1.9-" || error("SnoopCollapse needs Julia 1.9 or later")
    is_recording() && error("a recording is already running: recordings cannot be nested")
    ENV["SNOOPCOLLAPSE_RECORDING_PID"] = string(getpid())
    loaded = Base.loaded_modules_array()
    world = Base.get_world_counter()
    logedges = LOAD_LOG === nothing ? Any[] : LOAD_LOG.debug_method_invalidation(true)
    logmeths = ccall(:jl_debug_method_invalidation, Any, (Cint,), 1)
    # `ending` receives the last world, the end time and the error, if any.
    return (; logmeths, logedges, loaded, world, started = time(), ending = Any[])
end

# Switch the logs off. `problem` is what the recorded code threw, or `nothing`.
function stop(recording, @nospecialize(problem))
    ccall(:jl_debug_method_invalidation, Any, (Cint,), 0)
    LOAD_LOG === nothing || LOAD_LOG.debug_method_invalidation(false)
    delete!(ENV, "SNOOPCOLLAPSE_RECORDING_PID")
    push!(recording.ending, Base.get_world_counter())
    push!(recording.ending, time())
    push!(recording.ending, problem)
    return recording
end
