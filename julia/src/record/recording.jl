# The type of a finished recording, which comes from our own macro or from SnoopCompileCore's.

struct Recording
    logmeths::Vector{Any}
    logedges::Vector{Any}
    log::Union{Nothing,String}             # why the load-time log was on, if it was; "" for no need
    loaded::Union{Nothing,Vector{Module}}  # before the recording; unknown for a foreign log
    first_world::UInt                      # 0 for a foreign log
    last_world::UInt
    started::Float64
    seconds::Float64
    problem::Any
    lapses::Vector{Any}                    # as `start` has them
    inferred::Vector{Any}                  # the code that Julia inferred meanwhile
end

"Make a `Recording` of what `stop` returned, or SnoopCompileCore's `@snoopr` or `@snoop_invalidations`."
function Recording(@nospecialize(raw))
    raw isa Recording && return raw
    if raw isa NamedTuple && isdefined(raw, :ending)
        ending, started = getfield(raw, :ending)::Vector{Any}, getfield(raw, :started)::Float64
        return Recording(
            getfield(raw, :logmeths)::Vector{Any}, getfield(raw, :logedges)::Vector{Any},
            getfield(raw, :log)::Union{Nothing,String}, getfield(raw, :loaded)::Vector{Module},
            getfield(raw, :world)::UInt, ending[1]::UInt,
            started, (ending[2]::Float64) - started, ending[3], getfield(raw, :lapses)::Vector{Any},
            getfield(raw, :inferred)::Vector{Any})
    end
    foreign(methods::Vector{Any}, edges::Vector{Any}) =
        Recording(methods, edges, "", nothing, 0, Base.get_world_counter(), Inf, 0.0, nothing, Any[], Any[])
    raw isa Vector{Any} && return foreign(raw, Any[])
    isdefined(raw, :logmeths) && isdefined(raw, :logedges) &&
        return foreign(getfield(raw, :logmeths)::Vector{Any}, getfield(raw, :logedges)::Vector{Any})
    throw(
        ArgumentError(
            "this is not an invalidation log: pass what @snoopr or " *
            "@snoop_invalidations returned, not the trees made from it"
        )
    )
end

"Say why the log is not whole, and what to do about it."
function lapse_text(recording::Recording)
    packages = String[name::String for name in recording.lapses if name !== ""]
    what = "switched Julia's invalidation log off, as `@recompile_invalidations` and SnoopCompile's macros do. "
    isempty(packages) && return "The recorded code " * what * "Record it without that macro."
    return "Loading " * join(packages, ", ") * " " * what *
           "Leave that macro out, or record the rest with `--preload " * join(packages, ",") * "`."
end

"Return a world as a count from the start of the recording."
moment(recording::Recording, world::UInt) =
    Int(clamp(world, recording.first_world, recording.last_world) - recording.first_world)

"Return the `moment` at which a method was deleted or overwritten, or `nothing`."
function removal(recording::Recording, method::Method)
    was_removed(method, recording.last_world) && method.primary_world <= recording.last_world ||
        return nothing
    low, high = method.primary_world, recording.last_world
    while low < high
        middle = (low + high) ÷ 2
        was_removed(method, middle) ? (high = middle) : (low = middle + 1)
    end
    return moment(recording, low)
end

"Evaluate `code` in `mod` with the logs on. `log` asks for the load-time log of Julia 1.12 and later."
function record(mod::Module, @nospecialize(code), log::Bool = false)
    raw = start(log ? "" : nothing)
    problem = nothing
    try
        Core.eval(mod, code)
    catch thrown
        problem = thrown
    finally
        stop(raw, problem)
    end
    problem === nothing ||
        Base.invokelatest(write, stderr, "The recording is partial: " * error_message(problem) * "\n")
    return Recording(raw)
end
