# Find which method takes a call once some methods are gone.

struct Judge
    index::MethodIndex
    parsed::Parsed
    interpreter::Any
    world::UInt
    examples::IdDict{Module,Examples}
    loaded_types::Vector{Any}  # which all the examples share
    # The calls that stand for one definition's signatures may have Julia infer this many `CodeInstance`s.
    most_inferred::Float64
    # These are the methods that may go so far, with the fallbacks' instances that would take their calls.
    offered::Vector{Pair{Vector{Method},Vector{MethodInstance}}}
end

"Return the methods that share some arguments with `method`, other than the `gone` ones."
remaining(index::MethodIndex, method::Method, gone::Vector{Method}) =
    Method[
        rival.method for rival in rivals!(index, method.sig) if
        !among(rival.method, gone) && !was_removed(rival.method, index.recording.last_world)
    ]

"""
Return the method that a concrete call reaches. The result is `nothing` if there is none, and `missing` if the
call is ambiguous.
"""
function dispatch_target(methods::Vector{Method}, @nospecialize(call))
    fitting = Method[]
    for method in methods
        subtype(call, method.sig) && push!(fitting, method)
    end
    isempty(fitting) && return nothing
    at = findfirst(method -> all(other -> other === method || more_specific(method, other), fitting), fitting)
    return at === nothing ? missing : fitting[at]
end

"""
Return the methods that `method` hides, or whose ambiguity it resolves.

If there are none, deleting it only sends its calls to `fallback`. That then holds for any argument, and for types
that are added later.
"""
function in_the_way(others::Vector{Method}, method::Method, fallback::Method)
    wins(other::Method) = more_specific(other, method) && more_specific(other, fallback)
    loses(other::Method) = more_specific(method, other) && more_specific(fallback, other)
    return Method[other for other in others if other !== fallback && !wins(other) && !loses(other)]
end

"Return whether `fallback` has the same lowered code as `method`, and takes all of its calls."
function has_same_calls(others::Vector{Method}, method::Method, fallback::Method)
    code = lowered(fallback)
    return !isempty(code) && !isdefined(method, :generator) && !isdefined(fallback, :generator) &&
           fallback.nargs == method.nargs &&
           fallback.isva == method.isva && more_specific(method, fallback) &&
           same_code(code, lowered(method)) &&
           isempty(in_the_way(others, method, fallback))
end

"Add every argument of an expression to `found`, at any depth."
function operands!(found::Vector{Any}, @nospecialize(x))
    if x isa Expr
        x.head === :isdefined ||
            foreach(i -> operands!(found, x.args[i]), (x.head === :(=) ? 2 : 1):length(x.args))
    elseif x isa Core.ReturnNode
        isdefined(x, :val) && operands!(found, x.val)
    else
        x isa Core.GotoIfNot ? operands!(found, x.cond) : push!(found, x)
    end
    return found
end

"Return how `fallback` would be compiled worse than `method` even with the same code, or `nothing`."
function why_slower(method::Method, fallback::Method)
    (isempty(lowered(method)) || isempty(lowered(fallback))) && return nothing
    fallback.nospecialize & ~method.nospecialize == 0 || return "does not specialize on its arguments"
    is_compiled_as_well(fallback, method) || return "is not inlined or optimized as this method is"
    # Julia may not specialize on a function, a type or further arguments, unless the signature spells them
    # out.
    ours, theirs, used =
        parameters(method.sig), parameters(fallback.sig), operands!(Any[], Expr(:block, lowered(method)...))
    for i in 2:min(length(ours), length(theirs))
        (ours[i] !== theirs[i] && any(part -> part isa Core.SlotNumber && part.id == i, used)) || continue
        type = ours[i] isa Core.TypeofVararg ? nothing : Base.rewrap_unionall(ours[i], method.sig)
        type isa Type && intersection(type, Union{Function,Type}) === Union{} ||
            return "may not specialize on its arguments"
    end
    return nothing
end

"Return whether deleting `method` provably changes no call, nor its speed, on any machine."
is_repeated(parsed::Parsed, others::Vector{Method}, method::Method, fallback::Method) =
    has_same_calls(others, method, fallback) && why_slower(method, fallback) === nothing &&
    is_loaded_with(fallback.module, method.module) &&
    is_machine_independent!(parsed, method) && is_machine_independent!(parsed, fallback)

"""
Return the methods that would take some of the calls of `method`. One that a more specific method hides is left
out.
"""
function possible_fallbacks(others::Vector{Method}, method::Method)
    found = Method[]
    for other in others
        more_specific(other, method) && continue
        rival = Rival(other, intersection(method.sig, other.sig))
        hides(third::Method) =
            third !== other && covers(third, rival) &&
            (more_specific(third, other) || more_specific(third, method))
        findfirst(hides, others) === nothing && push!(found, other)
    end
    return found
end

"""
Return calls that stand for the whole signature of `method`.

There is one for each of up to `most` loaded subtypes of each abstract argument, and one for each method that
would take some calls. The second result has those methods for which no call was found.
"""
function covering_calls!(
    examples::Examples,
    others::Vector{Method},
    gone::Vector{Method},
    method::Method,
    most::Int
)
    today, unmet = vcat(others, gone), Method[]
    calls = example_calls!(examples, method.sig, method, today, 1)
    # Where more specific methods take all the common types, other loaded ones may still reach this one.
    start = isempty(calls) ? example_call!(examples, method.sig, 1) : calls[1]
    start === nothing || append!(calls, subtype_calls!(examples, method, today, start, most))
    for other in possible_fallbacks(others, method)
        is_met(candidates::Vector{Any}) =
            findfirst(i -> dispatch_target(others, candidates[i]) === other, 1:length(candidates))
        is_met(calls) === nothing || continue
        candidates = example_calls!(examples, intersection(method.sig, other.sig), method, today, 10)
        at = something(
            is_met(candidates),
            findfirst(i -> dispatch_target(others, candidates[i]) === missing, 1:length(candidates)),
            0
        )
        at == 0 ? push!(unmet, other) : push!(calls, candidates[at])
    end
    return calls, unmet
end

"Return the calls to try for `method`: some within its signature, and one for each method that is in the way."
function calls_to_try!(
    examples::Examples,
    others::Vector{Method},
    gone::Vector{Method},
    method::Method,
    fallback::Union{Nothing,Method},
    most::Int
)
    calls, today = Any[], vcat(others, gone)
    # This many methods are never found to be the same, and their signatures are slow to compare.
    length(gone) > MOST_METHODS && isempty(example_calls!(examples, method.sig, method, today, 1)) &&
        return calls
    for other in (fallback === nothing ? Method[] : in_the_way(others, method, fallback))
        length(calls) < 2 * most &&
            append!(calls, example_calls!(examples, intersection(method.sig, other.sig), method, today, 1))
    end
    return append!(example_calls!(examples, method.sig, method, today, most), calls)
end

"Return whether the package of `mod` is Julia's, or is loaded whenever that of `user` is."
function is_loaded_with(mod::Module, user::Module)
    wanted, reached = Base.moduleroot(mod), Module[Base.moduleroot(user)]
    (wanted === Base || wanted === Core || reached[1] === Main) && return true
    for root in reached
        root === wanted && return true
        for (id, other) in Base.loaded_modules
            any(known -> known === other, reached) ||
                Base.invokelatest(Base.identify_package, Base.PkgId(root), id.name)::Union{Nothing,Base.PkgId} != id ||
                push!(reached, other)
        end
    end
    return false
end
