# Find where the time of a workload or a script went, and what each invalidated instance cost it.

const Costs = IdDict{MethodInstance,Float64}

valid_code(instance::MethodInstance) = filter(code -> code.max_world == typemax(UInt), cached_code(instance))

charge!(costs::Costs, instance::MethodInstance, seconds::Float64) =
    costs[instance] = get(costs, instance, 0.0) + seconds

function run_workload(code::String, file::Union{Nothing,String})
    try
        run_as_program(code, file)
        return nothing
    catch problem
        return problem
    end
end

"""
Return whether no package could have precompiled an instance, as it is the user's own or is for the user's own
types.
"""
function is_own(instance::MethodInstance, known::IdDict{Any,Bool})
    method = instance.def
    return !(method isa Method) || Base.moduleroot(method.module) === Main ||
           has_type_of(Main, instance.specTypes, known)
end

"""
Return, for each frame, the position of the first call outside the user's own code that led to it. That is 0 for a
frame of the user's own.
"""
function outermost_calls(frames::Vector{Compiling})
    outermost, known = zeros(Int, length(frames)), IdDict{Any,Bool}()
    for (i, frame) in enumerate(frames)
        above = frame.parent > 0 ? outermost[frame.parent] : 0
        outermost[i] = is_own(frame.instance, known) ? 0 : above > 0 ? above : i
    end
    return outermost
end

"""
Sort frames by why they were compiled.

In the result, `costs` has the seconds of the invalidated code, and `first` those of each frame that was compiled
for the first time. `outermost` has the `outermost_calls`.
"""
function sort_frames(tables::Tables, frames::Vector{Compiling})
    costs, own, outermost = Costs(), 0.0, outermost_calls(frames)
    payers, first = zeros(Int, length(frames)), zeros(length(frames))
    for (i, frame) in enumerate(frames)
        instance, parent = frame.instance, frame.parent
        is_again = frame.current && haskey(tables.instances.index, instance) && had_code(tables, instance)
        payers[i] = is_again ? i : CHARGES_CALLERS && parent > 0 ? payers[parent] : 0
        if payers[i] > 0
            charge!(costs, frames[payers[i]].instance, frame.seconds)
        elseif outermost[i] == 0
            own += frame.seconds
        else
            first[i] = frame.seconds
        end
    end
    return (; costs, first, own, outermost)
end

"""
Return the positions in a stopwatch's list of inferred code that belong to the workload, and not to loading a
package.
"""
function timed_spans(@nospecialize(watch))
    marks = getfield(watch, :marks)::Vector{UInt64}
    return UnitRange{Int}[(Int(marks[at + 4]) + 1):Int(marks[at + 8]) for at in 0:8:(length(marks) - 8)]
end

"Return the code that was inferred while a script loaded its packages, which lies between the `timed_spans`."
function inferred_while_loading(@nospecialize(watch))
    spans, inferred, found = timed_spans(watch), getfield(watch, :inferred), Any[]
    for i in 2:(inferred isa Vector{Any} ? length(spans) : 0)
        append!(found, (inferred::Vector{Any})[(last(spans[i - 1]) + 1):(first(spans[i]) - 1)])
    end
    return found
end

"Return as JSON what `package_loads` gives."
function loads_json(loads::Vector{PackageLoad})
    exactly(text::Union{Nothing,String}) = json(text === nothing ? nothing : exact(text))
    rows = String[]
    for (name, uuid, folder, load_path, variables) in loads
        changes = String[json_object(["name" => exactly(key), "value" => exactly(value)]) for (key, value) in variables]
        push!(rows, json_object([
            "name" => json(name), "uuid" => json(uuid), "folder" => exactly(folder),
            "load_path" => json_array(String[exactly(entry) for entry in load_path]),
            "variables" => json_array(changes)]))
    end
    return json_array(rows)
end

"""
Return as JSON the capture's `workload`, from a stopwatch that has stopped. What was loaded meanwhile is left out
of every time.

`name` is that of the file with the `source`. `folder` receives the packages that were loaded and, if there is a
trace, the signatures that were compiled.
"""
function workload_json(
    tables::Tables,
    @nospecialize(watch),
    code::String,
    name::String,
    source::String,
    problem::Union{Nothing,String},
    folder::Union{Nothing,String}
)
    marks, spent, spans = getfield(watch, :marks)::Vector{UInt64}, zeros(3), timed_spans(watch)
    for at in 0:8:(length(marks) - 8)
        foreach(i -> spent[i] += (marks[at + 4 + i] - marks[at + i]) / 1e9, 1:3)
    end
    frames = compiled_frames(watch, spans)
    sorted = sort_frames(tables, frames)
    if folder !== nothing
        loads = package_loads(getfield(watch, :loads)::Vector{Any}, getfield(watch, :variables)::Dict{String,String})
        write(joinpath(folder, "loads"), loads_json(loads))
        getfield(watch, :trace) === nothing ||
            write(joinpath(folder, "compiled_code"), compiled_json(FILTER[]::DataFilter, watch, frames, sorted.outermost))
    end
    rows = String[
        json_array([json(instance_row!(tables, instance)), json(seconds)]) for
        (instance, seconds) in sorted.costs
    ]
    statements = getfield(watch, :statements)::Vector{Int}
    run = FirstRun(Sources(tables.packages), frames, sorted.first, sorted.outermost, statements, name, source)
    split = json_object(
        vcat(
            ["seconds" => json(spent[1]), "own" => json(sorted.own)],
            first_compile_fields(run)
        )
    )
    return json_object([
        "code" => json(code), "error" => json(problem), "compile_seconds" => json(spent[2]),
        "recompile_seconds" => json(spent[3]),
        "costs" => json_array(sort!(rows)), "split" => split])
end
