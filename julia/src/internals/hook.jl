# Switch Julia's logs on and off. jobs/record.jl includes this file alone, so that nothing else of ours is loaded
# while the log is on. It has no docstrings and no generic code, since Julia would compile code for those, and that
# code could be invalidated and counted.

# This is the module that owns the load-time log of Julia 1.12 and later, or `nothing`.
const LOAD_LOG =
    let owner =
            isdefined(Base, :ReinferUtils) ? Base.ReinferUtils :
            isdefined(Base, :StaticData) ? Base.StaticData : nothing
        owner !== nothing && isdefined(owner, :debug_method_invalidation) ? owner : nothing
    end

# From 1.12 on, each `CodeInstance` lists the calls that it depends on.
const HAS_EDGES = hasfield(Core.CodeInstance, :edges)

# Whether `Base.isprecompiled` is in Julia's own image.
const HAS_COMPILED_CACHE_CHECK = HAS_EDGES

# These are the releases that the tests have run on. snoopcollapse/versions.py has the same list.
const IS_TESTED =
    VERSION === VersionNumber(1, 9, 4) || VERSION === VersionNumber(1, 10, 4) || VERSION === VersionNumber(1, 12, 5)

# On an untested Julia, the Python side names the abilities that passed its self-check, with commas between.
# In a REPL, where Julia starts Python, they are kept in `ABILITIES`.
const ABILITIES = Any[nothing]
self_check() = get(ENV, "SNOOPCOLLAPSE_ABILITIES", ABILITIES[1])::Union{Nothing,String}

# Return whether this Julia may use an ability. Reading the memory of package images could crash, so that is never
# tried blindly.
function can(ability::String)
    passed = self_check()
    return passed === nothing ? IS_TESTED || ability != "images" : occursin(ability, passed)
end

# Return why the slow load-time log must be on, or `nothing` if the images can be read instead.
function why_log()
    options = Base.JLOptions()
    can("images") || return "the package images of this Julia version are not known to be safe to read"
    options.use_pkgimages == 1 && options.code_coverage == 0 && options.malloc_log == 0 && return nothing
    return "under this Julia's options the package images do not show what was rejected"
end

# The log's switch belongs to the process, and so does this mark that it is on. Every copy of this file sees it.
is_recording() = get(ENV, "SNOOPCOLLAPSE_RECORDING_PID", "") == string(getpid())

# Switch the logs on. The fields `logmeths` and `logedges` are named as SnoopCompileCore's are.
# `log` says why the load-time log is wanted: "" if the user asked for it. A stopwatch that runs meanwhile lists
# the code that is inferred itself, and Julia has only one such list.
function start(log = nothing, has_stopwatch::Bool = false)
    is_recording() && error("a recording is already running: recordings cannot be nested")
    ENV["SNOOPCOLLAPSE_RECORDING_PID"] = string(getpid())
    loaded = Base.loaded_modules_array()
    world = Base.get_world_counter()
    log = !HAS_EDGES ? nothing : log === nothing ? why_log() : log
    logmeths, logedges = open_logs(log)
    # `ending` receives the last world, the end time and the error, if any. `lists` has the two lists that Julia
    # writes to now. `lapses` has the packages that switched the logs off as they loaded, or "" for other code.
    return (;
        logmeths,
        logedges,
        log,
        loaded,
        world,
        started = time(),
        ending = Any[],
        lists = Any[logmeths, logedges],
        lapses = Any[],
        inferred = has_stopwatch ? Any[] : list_inferred()
    )
end

# Return whether Julia can list the code that it infers, with the time that each took. A precompiling Julia needs
# that list itself.
lists_inferred() = hasfield(Core.CodeInstance, :time_infer_self) && ccall(:jl_generating_output, Cint, ()) == 0

# Return the list to which Julia adds all that it infers from now on. It stays empty where Julia keeps no times.
function list_inferred()
    inferred = Any[]
    lists_inferred() && ccall(:jl_set_newly_inferred, Cvoid, (Any,), inferred)
    return inferred
end

# Switch the logs on and return their lists. If the first log is on already, Julia gives the list that it has.
function open_logs(log)
    logedges = log === nothing || LOAD_LOG === nothing ? Any[] : LOAD_LOG.debug_method_invalidation(true)
    return ccall(:jl_debug_method_invalidation, Any, (Cint,), 1), logedges
end

# Switch the logs on again if a load has switched them off, and note that. PrecompileTools and SnoopCompile use
# the same switches.
function keep_on(recording, during::String)
    lists = recording.lists
    is_ours =
        ccall(:jl_debug_method_invalidation, Any, (Cint,), 1) === lists[1] &&
        (
            recording.log === nothing || LOAD_LOG === nothing ||
            LOAD_LOG._jl_debug_method_invalidation[] === lists[2]
        )
    is_ours && return nothing
    push!(recording.lapses, during)
    gather(recording)
    lists[1], lists[2] = open_logs(recording.log)
    return nothing
end

function gather(recording)
    for (whole, part) in ((recording.logmeths, recording.lists[1]), (recording.logedges, recording.lists[2]))
        whole === part || (append!(whole, part::Vector{Any}); empty!(part))
    end
end

# Switch the logs off. `problem` is what the recorded code threw, or `nothing`.
function stop(recording, @nospecialize(problem))
    keep_on(recording, "")
    ccall(:jl_debug_method_invalidation, Any, (Cint,), 0)
    LOAD_LOG === nothing || LOAD_LOG.debug_method_invalidation(false)
    lists_inferred() && ccall(:jl_set_newly_inferred, Cvoid, (Any,), nothing)
    isempty(recording.lapses) || gather(recording)
    delete!(ENV, "SNOOPCOLLAPSE_RECORDING_PID")
    push!(recording.ending, Base.get_world_counter())
    push!(recording.ending, time())
    push!(recording.ending, problem)
    return recording
end
