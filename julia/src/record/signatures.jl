# Collect the signatures that a script or a workload compiled, for a package to precompile.

"""
Return each frame that a package must name to get it compiled, with its seconds and those of the frames below it.

That is a frame at which Julia entered the compiler, one that a top-level loop calls, or the outermost that is not
the user's own.
"""
function signature_seconds(frames::Vector{Compiling}, outermost::Vector{Int})
    heads, seconds = zeros(Int, length(frames)), zeros(length(frames))
    for (i, frame) in enumerate(frames)
        is_head = frame.parent == 0 || outermost[i] == i || !(frames[frame.parent].instance.def isa Method)
        heads[i] = is_head ? i : heads[frame.parent]
        seconds[heads[i]] += frame.seconds
    end
    return Pair{Int,Float64}[i => seconds[i] for i in 1:length(frames) if heads[i] == i]
end

"Return a module in which every loaded package can be named, so that a printed signature can be read there."
function scope_of_packages()
    scope = Module()
    for mod in push!(Base.loaded_modules_array(), compiler_root())
        Base.invokelatest(isdefined, scope, nameof(mod)) || Core.eval(scope, :(const $(nameof(mod)) = $mod))
    end
    return scope
end

"Make a printed signature valid code. Julia's runtime prints a character by its bits."
as_code(text::String) = replace(text, r"\bChar\((0x[0-9a-f]{8})\)" => s"reinterpret(Char, \1)")

"""
Return the signatures in what --trace-compile printed. One that names something of the user's own may be missing.
"""
function traced_signatures(scope::Module, trace::String)
    found = Any[]
    for line in eachmatch(r"precompile\((.*)\)(?: # \w+)?\r?$"m, trace)
        try
            push!(found, Core.eval(scope, Meta.parse(as_code(String(line[1])))))
        catch problem
            problem isa InterruptException && rethrow()
        end
    end
    return found
end

"""
Return a signature as code for a package to precompile, or `nothing` if it has a type or the data of the user's.

`own` remembers which types are the user's.
"""
function portable_signature(filter::DataFilter, own::IdDict{Any,Bool}, @nospecialize(signature))
    (signature isa Type && !has_type_of(Main, signature, own) && !holds_data(filter, signature)) || return nothing
    text = as_code(runtime_text(signature))
    return occursin("SnoopCollapse", text) || any(char -> !isvalid(char) || iscntrl(char), text) ? nothing : text
end

"Add to `found` the packages whose types and functions are in `type`."
function packages_in_type!(found::Vector{String}, seen::Base.IdSet{Any}, @nospecialize(type))
    type in seen && return found
    push!(seen, type)
    if type isa UnionAll
        packages_in_type!(found, seen, type.body)
    elseif type isa Union
        packages_in_type!(packages_in_type!(found, seen, type.a), seen, type.b)
    elseif type isa Core.TypeofVararg
        isdefined(type, :T) && packages_in_type!(found, seen, type.T)
    elseif Base.isType(type)
        packages_in_type!(found, seen, type_parameter(type))
    elseif type isa DataType
        name = String(nameof(Base.moduleroot(type.name.module)))
        name in found || push!(found, name)
        for i in 1:length(type.parameters)
            packages_in_type!(found, seen, type.parameters[i])
        end
    end
    return found
end

"Return as JSON what was compiled while a stopwatch ran, in a process that made no recording."
function compiled_json(@nospecialize(watch))
    frames = compiled_frames(watch, timed_spans(watch))
    return compiled_json(DataFilter(Packages(), String[], false), watch, frames, outermost_calls(frames))
end

"""
Return as JSON what a script compiled between each of its loads and the next, with how many packages it had loaded
by then.
"""
function compiled_json(filter::DataFilter, @nospecialize(watch), frames::Vector{Compiling}, outermost::Vector{Int})
    progress, marks, file = getfield(watch, :progress)::Vector{Int},
    getfield(watch, :marks)::Vector{UInt64},
    getfield(watch, :trace)::String
    trace, heads, stretches =
        isfile(file) ? read(file) : UInt8[], signature_seconds(frames, outermost), String[]
    scope, own = scope_of_packages(), IdDict{Any,Bool}()
    for span in 1:(length(progress) ÷ 4)
        loads, from, _, to = progress[(4span - 3):(4span)]
        # What was only traced had been inferred before, so it has no time of its own.
        signatures = traced_signatures(scope, String(trace[(from + 1):to]))
        times, rows = zeros(length(signatures)), String[]
        for (i, seconds) in heads
            frames[i].span == span && frames[i].instance.def isa Method || continue
            push!(signatures, frames[i].instance.specTypes)
            push!(times, seconds)
        end
        for i in 1:length(signatures)
            text = portable_signature(filter, own, signatures[i])
            text === nothing && continue
            packages = packages_in_type!(String[], Base.IdSet{Any}(), signatures[i])
            push!(rows, json_array([json(text), json(times[i]), json(packages)]))
        end
        push!(
            stretches,
            json_object([
                "loads" => json(loads), "signatures" => json_array(rows),
                "inferred_seconds" =>
                    json(sum(Float64[frame.seconds for frame in frames if frame.span == span])),
                "seconds" => json((marks[8span - 2] - marks[8span - 6]) / 1e9)])
        )
    end
    return json_array(stretches)
end
