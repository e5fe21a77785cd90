# Switching Julia's logs on and off. scripts/record.jl includes this file alone, so that nothing
# else of ours is loaded while the log is on: keep it free of other files, docstrings and
# generic code.

# The module that owns the load-time log of Julia 1.12 and later, or `nothing`.
const LOAD_LOG = let owner = isdefined(Base, :ReinferUtils) ? Base.ReinferUtils : isdefined(Base, :StaticData) ? Base.StaticData : nothing
    owner !== nothing && isdefined(owner, :debug_method_invalidation) ? owner : nothing
end

# The memory of package images is read only on the releases that the tests run.
const READS_IMAGES = VERSION.prerelease === () && VERSION.major == 1 &&
    (VERSION.minor == 9 || VERSION.minor == 10 || VERSION.minor == 12)

# Why the slow load-time log must be on, or `nothing` if the images can be read instead.
function why_log()
    options = Base.JLOptions()
    READS_IMAGES || return "the package images of this Julia version are not known to be safe to read"
    options.use_pkgimages == 1 && options.code_coverage == 0 && options.malloc_log == 0 && return nothing
    return "under this Julia's options the package images do not show what was rejected"
end

# The switch belongs to the process, and so does this mark: every copy of this file sees it.
is_recording() = get(ENV, "SNOOPCOLLAPSE_RECORDING_PID", "") == string(getpid())

# Switch the logs on. The fields `logmeths` and `logedges` are named as SnoopCompileCore's are.
# `log` says why the load-time log is wanted: "" if the user asked for it.
function start(log = nothing)
    VERSION >= v"1.9-" || error("SnoopCollapse needs Julia 1.9 or later")
    is_recording() && error("a recording is already running: recordings cannot be nested")
    ENV["SNOOPCOLLAPSE_RECORDING_PID"] = string(getpid())
    loaded = Base.loaded_modules_array()
    world = Base.get_world_counter()
    log = LOAD_LOG === nothing ? nothing : log === nothing ? why_log() : log
    logedges = log === nothing ? Any[] : LOAD_LOG.debug_method_invalidation(true)
    logmeths = ccall(:jl_debug_method_invalidation, Any, (Cint,), 1)
    # `ending` receives the last world, the end time and the error, if any.
    return (; logmeths, logedges, log, loaded, world, started = time(), ending = Any[])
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
