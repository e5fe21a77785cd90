# The signatures that a script compiled, for a package to precompile.

"""
The seconds of each frame that a package must name to get it compiled, with those of the frames below it. That
is one at which Julia entered the compiler, one that a top-level loop calls, or the outermost that is not the
user's own.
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

"For each stretch of the script between its loads: how many packages it had loaded, and what it compiled."
function compiled_json(@nospecialize(watch), frames::Vector{Compiling}, outermost::Vector{Int})
    progress, marks, file = getfield(watch, :progress)::Vector{Int},
    getfield(watch, :marks)::Vector{UInt64},
    getfield(watch, :trace)::String
    trace, heads, stretches =
        isfile(file) ? read(file) : UInt8[], signature_seconds(frames, outermost), String[]
    for span in 1:(length(progress) ÷ 4)
        loads, from, _, to = progress[(4span - 3):(4span)]
        rows = String[
            json_array([json(runtime_text(frames[i].instance.specTypes)), json(seconds)]) for
            (i, seconds) in heads
            if frames[i].span == span && frames[i].instance.def isa Method
        ]
        push!(
            stretches,
            json_object([
                "loads" => json(loads), "inferred" => json_array(rows),
                "traced" => json(String(trace[(from + 1):to])),
                "inferred_seconds" =>
                    json(sum(Float64[frame.seconds for frame in frames if frame.span == span])),
                "seconds" => json((marks[8span - 2] - marks[8span - 6]) / 1e9)])
        )
    end
    roots = String[String(nameof(mod)) for mod in push!(Base.loaded_modules_array(), compiler_root())]
    return json_object([
        "stretches" => json_array(stretches),
        "roots" => json(roots)
    ])
end
