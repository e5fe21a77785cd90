# Find the methods that would invalidate a call, each on its own. Julia has two rules: one for a method that
# arrives while the code is valid, and one for the methods that precompiled code meets when it loads.
#
# Julia's own lookup sorts its answer, in time quadratic in the number of methods, and hides a method behind a
# more specific one. Intersecting a call with each method of its function does neither.

# Julia's lookup is quick up to this many methods.
const FEW, MANY = 6, 256

"""
Return the type that dispatch on `signature` starts from, which is its function's. Return `nothing` if it could be
several.
"""
function family(@nospecialize(signature))
    items = parameters(signature)
    callee = isempty(items) ? nothing : Base.unwrap_unionall(items[1])
    Base.isType(callee) && return Type
    return callee isa DataType && !isabstracttype(callee) ? callee.name : nothing
end

"A method that a call can reach, and the arguments for which it can."
struct Rival
    method::Method
    overlap::Any
end

"An index of the methods that the recording ended with or deleted, with the answers that it has given so far."
struct MethodIndex
    recording::Recording
    families::SharedCache  # by method table, and then by family
    rivals::SharedCache
    few::SharedCache
end
MethodIndex(recording::Recording) = MethodIndex(recording, SharedCache(), SharedCache(), SharedCache())

function families!(index::MethodIndex, @nospecialize(signature))
    table = method_table(signature)
    known = cached(index.families, table)
    known isa IdDict{Any,Any} && return known
    families = IdDict{Any,Any}()
    table isa Core.MethodTable && Base.visit(table) do method
        method isa Method && method.primary_world <= index.recording.last_world &&
            push!(get!(() -> Method[], families, family(method.sig))::Vector{Method}, method)
    end
    return cache!(index.families, table, families)::IdDict{Any,Any}
end

function rivals!(index::MethodIndex, @nospecialize(signature))
    known = cached(index.rivals, signature)
    known isa Vector{Rival} && return known
    found, families, own = Rival[], families!(index, signature), family(signature)
    for key in (own === nothing ? Any[key for key in keys(families)] : Any[own, nothing])
        for method in get(families, key, Method[])::Vector{Method}
            overlap = intersection(signature, method.sig)
            # Intersection errs on the wide side, and Julia too asks both ways round.
            overlap !== Union{} &&
                (overlap === method.sig || intersection(method.sig, signature) !== Union{}) &&
                push!(found, Rival(method, overlap))
        end
    end
    return cache!(index.rivals, signature, found)::Vector{Rival}
end

"""
Return the methods that a call matches at the end of the recording, ambiguous ones too. Return `nothing` if they
are more than a few.
"""
function few_methods!(index::MethodIndex, @nospecialize(signature))
    LOOKUP_GIVES_UP_EARLY || return nothing
    found = cached(index.few, signature)
    found === missing &&
        (found = cache!(index.few, signature, matching_methods(signature, index.recording.last_world, FEW, true)))
    return found::Union{Nothing,Vector{Method}}
end

covers(method::Method, rival::Rival) = subtype(rival.overlap, method.sig)

"""
Return two lists of the methods that match a call.

The first has those that were defined after the world `since`. The second has the earlier ones, except for the
`strangers`, which the caller was compiled without.
"""
function split_rivals(index::MethodIndex, @nospecialize(signature), since::UInt, strangers::Vector{Method})
    later, known, few = Rival[], Method[], few_methods!(index, signature)
    few === nothing || any(method -> method.primary_world > since, few) || return later, known
    skipped = IdDict{Any,Any}(method => nothing for method in strangers)
    for rival in rivals!(index, signature)
        rival.method.primary_world > since ? push!(later, rival) :
        haskey(skipped, rival.method) || push!(known, rival.method)
    end
    return later, known
end

"""
Return the methods that came after the world `since` and take over from `callee` for some of its arguments.

This follows `is_replacing` in gf.c.
"""
function replacing(index::MethodIndex, callee::MethodInstance, since::UInt, strangers::Vector{Method})
    found, called = Method[], callee.def
    called isa Method || return found
    later, known = split_rivals(index, callee.specTypes, since, strangers)
    for rival in later
        method = rival.method
        (method === called || more_specific(called, method)) && continue
        ambiguous = !more_specific(method, called)
        any(known) do other
            other !== called && covers(other, rival) &&
                (more_specific(other, method) || ambiguous && !more_specific(called, other))
        end || push!(found, method)
    end
    return found
end

"Return the methods that came after the world `since` and answer a call which no method fully covered."
function filling(index::MethodIndex, @nospecialize(signature), since::UInt, strangers::Vector{Method})
    later, known = split_rivals(index, signature, since, strangers)
    return Method[rival.method for rival in later if !is_hidden(rival, known)]
end

is_hidden(rival::Rival, known::Vector{Method}) =
    any(other -> covers(other, rival) && !more_specific(rival.method, other), known)

"Return the methods that `invoke` would pick for `signature` rather than `called`, whenever they came."
function outranking(index::MethodIndex, @nospecialize(signature), called::Method)
    found = Method[]
    for rival in (signature === called.sig ? Rival[] : rivals!(index, signature))
        rival.method !== called && subtype(signature, rival.method.sig) &&
            !more_specific(called, rival.method) && push!(found, rival.method)
    end
    return found
end

"""
Check a call that was precompiled to match the methods `expected`, and is loaded in `world`.

The result is `nothing` if the call still holds. Otherwise it is the new matches that Julia's log would name, and
all the methods that invalidate the call.
"""
function strangers_at_load(
    index::MethodIndex,
    @nospecialize(signature),
    expected::Vector{Method},
    world::UInt
)
    is_expected(found) =
        found !== nothing && length(found) == length(expected) &&
        all(method -> among(method, expected), found)
    few = few_methods!(index, signature)
    few !== nothing && length(few) == 1 && is_expected(few) && return nothing
    met = matching_methods(signature, world, MANY, false)
    is_expected(met) && return nothing
    named = met === nothing ? Method[] : Method[method for method in met if !among(method, expected)]
    deleted = Method[method for method in expected if was_removed(method, world)]
    named = without_uncovered(index, signature, named, deleted)
    displaced =
        met === nothing || !isempty(named) || !isempty(deleted) ? Method[] :
        Method[method for method in expected if !among(method, met)]
    strangers = with_hidden(
        index,
        signature,
        expected,
        named,
        displaced,
        met === nothing ? UInt(0) : index.recording.first_world,
        world
    )
    return (isempty(named) ? strangers : named), strangers
end

"""
Return `named` without the methods that a deletion has uncovered. Those are new to the call, but would not
invalidate it alone.
"""
function without_uncovered(
    index::MethodIndex,
    @nospecialize(signature),
    named::Vector{Method},
    deleted::Vector{Method}
)
    isempty(deleted) && return named
    is_behind(rival::Rival) = any(gone -> covers(gone, rival) && more_specific(gone, rival.method), deleted)
    return Method[
        rival.method for rival in rivals!(index, signature) if among(rival.method, named) && !is_behind(rival)
    ]
end

"""
Return the methods that Julia's log `named` for a call, and the others that would invalidate it without them.

Those others came after the world `after`, and a more specific method hides them. Methods that are ambiguous with a
`displaced` one count too, since such a method removes that one from the call's matches.
"""
function with_hidden(index::MethodIndex, @nospecialize(signature), expected::Vector{Method},
    named::Vector{Method},
    displaced::Vector{Method}, after::UInt, world::UInt)
    hidden, rivals = Method[], rivals!(index, signature)
    gone = Rival[rival for rival in rivals if among(rival.method, displaced)]
    for rival in rivals
        method = rival.method
        (method.primary_world > world || among(method, expected) || was_removed(method, world)) && continue
        displaces = any(other -> !more_specific(other.method, method) && covers(method, other), gone)
        (displaces || method.primary_world > after && !is_hidden(rival, expected)) && push!(hidden, method)
    end
    return joined(named, hidden)
end
