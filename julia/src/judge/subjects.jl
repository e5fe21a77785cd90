# List the methods that `fix` may edit, each with the concrete calls on which an edit to it is judged.

const CALLS_PER_SUBJECT = 5

"Return `type` with `filling` wherever it is abstract, such as `Vector{Float64}` for `Vector{Any}`."
function filled!(examples::Examples, @nospecialize(type), @nospecialize(filling))
    type isa Type || return type
    if is_abstract(type)
        subtype(filling, type) && return filling
        others = concrete_types!(examples, type)
        return isempty(others) ? type : others[1]
    end
    (type isa DataType && holds_abstract(type)) || return type
    items = Any[
        item isa Type && is_abstract(item) ? filling : item for item in type.parameters::Core.SimpleVector
    ]
    return try
        Core.apply_type(type.name.wrapper, items...)
    catch
        ; type
    end
end

"Return variants of a method's specializations, since users call it with other types than it was precompiled for."
function varied_calls!(examples::Examples, method::Method)
    seeds =
        Any[instance.specTypes for instance in specializations_of(method) if instance.specTypes isa DataType]
    texts, calls = String[type_text(seeds[i]) for i in 1:length(seeds)], Any[]
    seeds = seeds[sortperm(String[string(sizeof(text); pad = 5) * text for text in texts])]
    for i in 1:min(length(seeds), 3), filling in Any[Any, Float64, String, Int]
        items = parameters(seeds[i])
        call =
            filling === Any ? seeds[i] :
            Core.apply_type(
                Tuple,
                items[1],
                Any[filled!(examples, items[j], filling) for j in 2:length(items)]...
            )
        Base.isdispatchtuple(call) && subtype(call, method.sig) &&
            !any(j -> calls[j] === call, 1:length(calls)) && push!(calls, call)
    end
    return calls[1:min(end, CALLS_PER_SUBJECT)]
end

"""
Return as JSON a row for each method in `files`.

Those in `callers` have poorly inferred calls, and those with a name in `functions` may be deleted or narrowed.
"""
function subjects_json(
    root::Module,
    files::Dict{Symbol,String},
    callers::Vector{Method},
    functions::Set{String},
    filter::DataFilter
)
    methods, rows, examples = Method[], String[], Examples(root)
    each_method(
        method ->
            method isa Method && haskey(files, method.file) && current_method(method) === method &&
            push!(methods, method)
    )
    world = Base.get_world_counter()
    recording = Recording(Any[], Any[], nothing, nothing, 0, world, 0.0, 0.0, nothing, Any[], Any[])
    index, parsed = MethodIndex(recording), Parsed(Sources(Packages()), String[], recording)
    for method in methods
        calls, repeated = among(method, callers) ? varied_calls!(examples, method) : Any[], false
        if String(method.name) in functions &&
           count(other -> other.name === method.name && other.line == method.line, methods) <=
           4 * MOST_METHODS
            others = remaining(index, method, [method])
            fallback = dispatch_target(others, method.sig)
            repeated =
                fallback isa Method && is_repeated(parsed, others, method, fallback)
            append!(
                calls,
                calls_to_try!(
                    examples,
                    others,
                    [method],
                    method,
                    fallback isa Method ? fallback : nothing,
                    2
                )
            )
        end
        texts = String[portable_text(call) for call in calls::Vector{Any} if !holds_data(filter, call)]
        push!(
            rows,
            json_array([json(files[method.file]), json(Int(method.line)), json(String(method.name)),
                json(call_text(method.sig)),
                json(texts), json(repeated),
                json(module_text(method.module)), json(is_machine_independent!(parsed, method))])
        )
    end
    return json_array(sort!(rows))
end
