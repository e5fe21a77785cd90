# A catch-all is a method that takes anything at all beside the package's own type. Other methods are often there
# only for its sake: they settle its ambiguities with Base's methods, or keep some type away from it.

"""
Return the position in its signature at which `method` takes anything, where the function is 1. Return 0 if it is
no catch-all.
"""
function catch_all_place(packages::Packages, method::Method)
    place = open_place(method) + 1
    is_own = !isempty(own_arguments(packages, package_of(packages, method.module), method.sig))
    return place > 1 && is_own && !Base.isType(Base.unwrap_unionall(parameters(method.sig)[place])) ? place : 0
end

"Return the `causes` that differ from a catch-all only in having another package's type at its open `place`."
function special_cases(draft::Draft, catch_all::Method, place::Int, causes::IdDict{Method,Float64})
    packages, items = draft.tables.packages, parameters(catch_all.sig)
    package = package_of(packages, catch_all.module)
    return filter(methods_like(draft, catch_all)) do other
        theirs = parameters(other.sig)
        other !== catch_all && haskey(causes, other) && package_of(packages, other.module) == package && !other.isva &&
            length(theirs) == length(items) && !owns(packages, package, theirs[place]) && subtype(other.sig, catch_all.sig) &&
            all(1:length(items)) do i
                i == place || same_type(Base.rewrap_unionall(theirs[i], other.sig), Base.rewrap_unionall(items[i], catch_all.sig))
            end
    end
end

"""
Return the special cases of a catch-all that no call needs once it has gone.

Each is judged without the catch-all, since deleting the special case alone would leave its calls ambiguous, or
send them to the catch-all.
"""
function companions(judge::Judge, draft::Draft, catch_all::Method, causes::IdDict{Method,Float64})
    place = catch_all.isva ? 0 : catch_all_place(draft.tables.packages, catch_all)
    cases = place == 0 ? Method[] : special_cases(draft, catch_all, place, causes)
    return filter(first(cases, MOST_METHODS)) do case
        judge_samples!(MethodInstance[], judge, examples_for!(judge, case), [case], [catch_all, case]).word != "differs"
    end
end

"The types that are tried at the open place of a catch-all."
const ANYTHING = Any[Float64, Int, Rational{Int}, ComplexF64, String, Symbol, Char, Vector{Float64}, Tuple{Int}, Nothing]

"Count the calls in `code` that always throw. Return -1 if the code as a whole always does."
function failing_calls(code::Inferred)
    isempty(returns(code)) && return -1
    return count(1:length(code.source.code)) do i
        call = call_at(code, i)
        call !== nothing && tuple_type(call.types) !== nothing && type_of(code, Core.SSAValue(i)) === Union{}
    end
end

"Return `signature` with `type` at `place`."
function with_type_at(@nospecialize(signature), place::Int, @nospecialize(type))
    items = Any[parameters(signature)...]
    items[place] = type
    return Base.rewrap_unionall(Core.apply_type(Tuple, items...), signature)
end

"Return the common supertype of the types for which a catch-all's code works, or `nothing` if that is only `Any`."
function working_type(judge::Judge, interpreters::Interpreters, catch_all::Method, place::Int)
    call = example_call!(examples_for!(judge, catch_all), catch_all.sig, 1)
    call === nothing && return nothing
    failures = Int[]
    for i in 1:length(ANYTHING)
        varied = with_type_at(call, place, ANYTHING[i])
        code = subtype(varied, catch_all.sig) ? infer(interpreters, instance_for(catch_all, varied), judge.world) : nothing
        push!(failures, code === nothing ? -1 : failing_calls(code))
    end
    fewest, joined = minimum(count -> count < 0 ? typemax(Int) : count, failures), Union{}
    for i in 1:length(ANYTHING)
        failures[i] == fewest && (joined = typejoin(joined, ANYTHING[i]))
    end
    return joined === Any || joined === Union{} ? nothing : joined
end

"""
Return as JSON the type to which a catch-all could be narrowed, and the invalidated calls that it would then no
longer match. capture/schema.py describes the row, as `NarrowedMethod`.
"""
function narrowed_method_json!(judge::Judge, draft::Draft, graph::Graph, catch_all::Method)
    place, interpreters = catch_all_place(draft.tables.packages, catch_all), Interpreters(Dict{UInt,Any}(), true, CodeInstance[])
    type = place > 0 && catch_all.name in SYMMETRIC ? working_type(judge, interpreters, catch_all, place) : nothing
    type === nothing && return "null"
    narrowed, spared = with_type_at(catch_all.sig, place, type), String[]
    for node in graph.nodes, call in node.broken
        among(catch_all, call.added) && intersection(edge_signature(call.edge), narrowed) === Union{} || continue
        kind, value = reference!(draft.tables, call.edge)
        push!(spared, json_array([json(string(kind)), json(value)]))
    end
    return json_array([json(place - 1), json(type_text(type)), json_array(unique!(identity, spared))])
end
