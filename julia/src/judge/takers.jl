# Which method takes a call once some methods are gone.

struct Judge
    index::MethodIndex
    interpreter::Any
    world::UInt
    examples::IdDict{Module,Examples}
    # The methods that may go so far, with the fallbacks' instances that would take their calls.
    offered::Vector{Pair{Vector{Method},Vector{MethodInstance}}}
end

"The methods, other than the `gone` ones, that share some arguments with `method`."
remaining(index::MethodIndex, method::Method, gone::Vector{Method}) =
    Method[rival.method for rival in rivals!(index, method.sig) if !among(rival.method, gone) && !was_removed(rival.method, index.recording.last_world)]

"The method that a concrete call reaches: `nothing` if there is none, and `missing` if the call is ambiguous."
function taker(methods::Vector{Method}, @nospecialize(call))
    fitting = Method[]
    for method in methods
        subtype(call, method.sig) && push!(fitting, method)
    end
    isempty(fitting) && return nothing
    at = findfirst(method -> all(other -> other === method || more_specific(method, other), fitting), fitting)
    return at === nothing ? missing : fitting[at]
end

"""
The methods for which deleting `method` changes more than that `fallback` takes its calls: those that it hides or
whose ambiguity it resolves. With none, that holds for any argument, and for types that are added later.
"""
function in_the_way(others::Vector{Method}, method::Method, fallback::Method)
    wins(other::Method) = more_specific(other, method) && more_specific(other, fallback)
    loses(other::Method) = more_specific(method, other) && more_specific(fallback, other)
    return Method[other for other in others if other !== fallback && !wins(other) && !loses(other)]
end

"Whether deleting `method` provably changes no call: `fallback` has the same lowered code, and takes them all."
function is_repeated(others::Vector{Method}, method::Method, fallback::Method)
    code = lowered(fallback)
    return !isempty(code) && !isdefined(method, :generator) && !isdefined(fallback, :generator) && fallback.nargs == method.nargs &&
        fallback.isva == method.isva && more_specific(method, fallback) && same_code(code, lowered(method)) &&
        isempty(in_the_way(others, method, fallback))
end

"The calls to try for `method`: some within its signature, and one for each method that is in the way."
function calls_to_try!(examples::Examples, others::Vector{Method}, gone::Vector{Method}, method::Method, fallback::Union{Nothing,Method}, most::Int)
    calls, today = Any[], vcat(others, gone)
    # So many methods are never found to be the same, and their signatures are slow to compare.
    length(gone) > MOST_METHODS && isempty(example_calls!(examples, method.sig, method, today, 1)) && return calls
    for other in (fallback === nothing ? Method[] : in_the_way(others, method, fallback))
        length(calls) < 2 * most && append!(calls, example_calls!(examples, intersection(method.sig, other.sig), method, today, 1))
    end
    return append!(example_calls!(examples, method.sig, method, today, most), calls)
end

"Whether the package of `mod` is Julia's, or is loaded whenever that of `user` is."
function is_loaded_with(mod::Module, user::Module)
    wanted, reached = Base.moduleroot(mod), Module[Base.moduleroot(user)]
    (wanted === Base || wanted === Core || reached[1] === Main) && return true
    for root in reached
        root === wanted && return true
        for (id, other) in Base.loaded_modules
            any(known -> known === other, reached) || Base.identify_package(Base.PkgId(root), id.name) != id || push!(reached, other)
        end
    end
    return false
end
