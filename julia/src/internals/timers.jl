# Read what a stopwatch saw being compiled, as trees of frames. Each moment of compiling goes to one frame.

"""
One frame: a method instance that was compiled, and its seconds.

`parent` is the position of the frame that had it inferred, or 0. The frame is `current` if nothing has
invalidated its code since. `position` is its place in the stopwatch's list of what was inferred.
"""
struct Compiling
    instance::MethodInstance
    span::Int
    seconds::Float64
    parent::Int
    current::Bool
    position::Int
end

@static if CODE_HAS_TIMES
    "Whether a frame that is not invalidated itself counts for the nearest invalidated frame that made it necessary."
    const CHARGES_CALLERS = false

    half(bits::UInt16) = Float64(reinterpret(Float16, bits))

    """
    Return the frames that were compiled in the `spans`. Julia lists code as its inference ends, so what one entry
    into the compiler inferred stands just before that entry.
    """
    function compiled_frames(@nospecialize(watch), spans::Vector{UnitRange{Int}})
        inferred, frames = getfield(watch, :inferred)::Vector{Any}, Compiling[]
        statements = getfield(watch, :statements)::Vector{Int}
        ends = Set{Int}(statements[i] for i in 2:2:length(statements))
        for (number, span) in enumerate(spans)
            callers, left, root = IdDict{CodeInstance,Int}(), 0.0, 0
            for i in reverse(span)
                code = inferred[i]
                i in ends && (empty!(callers); root = 0)
                code isa CodeInstance || continue
                # The times overlap a little. Code that got no native code was not entered, but inlined or folded.
                may_be_entry = left <= 0 && (code.time_compile != 0 || !(instance_of(code).def isa Method))
                parent = get(callers, code, may_be_entry ? 0 : root)
                push!(
                    frames,
                    Compiling(
                        instance_of(code),
                        number,
                        seconds_spent(code),
                        parent,
                        code.max_world == typemax(UInt),
                        i
                    )
                )
                if parent == 0
                    empty!(callers)
                    left, root = 0.95 * half(code.time_infer_total), length(frames)
                end
                left -= half(code.time_infer_self)
                edges = isdefined(code, :edges) ? code.edges : Core.svec()
                for j in 1:length(edges)
                    edges[j] isa CodeInstance && get!(callers, edges[j]::CodeInstance, length(frames))
                end
            end
        end
        return frames
    end
else
    const CHARGES_CALLERS = true
    const Timings = Core.Compiler.Timings

    "Return the frames that were compiled in the `spans`. An entry's time for native code is shared as its frames' inference times are."
    function compiled_frames(@nospecialize(watch), spans::Vector{UnitRange{Int}})
        entries, frames = getfield(watch, :inferred)::Vector{Timings.Timing}, Compiling[]
        path = (getfield(watch, :dump)::Tuple{String,IOStream})[1]
        native = native_seconds(path)
        rm(path)
        for (number, span) in enumerate(spans), i in span
            found, pending = Pair{Timings.Timing,Int}[], Pair{Timings.Timing,Int}[entries[i] => 0]
            while !isempty(pending)
                push!(found, pop!(pending))
                children = found[end].first.children
                for j in 1:length(children)
                    push!(pending, children[j] => length(frames) + length(found))
                end
            end
            inference = sum(pair -> pair.first.time / 1e9, found)
            scale =
                inference > 0 ? 1 + pop!(native, dumped_name(entries[i].mi_info.mi), 0.0) / inference : 1.0
            for (timing, parent) in found
                instance, world = timing.mi_info.mi, timing.mi_info.world
                current =
                    !any(
                        code -> code.min_world <= world <= code.max_world < typemax(UInt),
                        cached_code(instance)
                    )
                push!(frames, Compiling(instance, number, scale * timing.time / 1e9, parent, current, i))
            end
        end
        # This adds the time of code that an earlier entry inferred, and that was compiled only when it was first
        # called.
        for (i, frame) in enumerate(frames)
            frames[i] = Compiling(
                frame.instance,
                frame.span,
                frame.seconds + pop!(native, dumped_name(frame.instance), 0.0),
                frame.parent,
                frame.current,
                frame.position
            )
        end
        Timings.reset_timings()
        return frames
    end

    "Read the seconds of native code from Julia's dump, whose lines have nanoseconds, a tab and the signature in quotes."
    function native_seconds(path::String)
        seconds = Dict{String,Float64}()
        for line in readlines(path)
            tab = findfirst('\t', line)
            nanoseconds = tab === nothing ? nothing : tryparse(Int, line[1:prevind(line, tab)])
            nanoseconds === nothing && continue
            name = line[((tab::Int) + 1):end]
            seconds[name] = get(seconds, name, 0.0) + nanoseconds / 1e9
        end
        return seconds
    end

    dumped_name(instance::MethodInstance) = "\"" * runtime_text(instance.specTypes) * "\""
end
