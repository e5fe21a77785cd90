# Code that nothing calls. Julia infers a method for an abstract call, gives up on the call, and keeps the method's code
# with no backedge. That code is no longer compiled once the call is gone, so an edit saves it too.

"Uncalled code is looked into only if so many invalidated instances are below it."
const LEAST_BELOW = 5

"The most instances that are inferred in search of the calls."
const MOST_CALLERS_INFERRED = 600

"Whether a piece and its callees at any depth are at least `LEAST_BELOW`."
function has_many_below(piece::Piece)
    reached = Piece[piece]
    for each in reached, callee in each.callees
        any(other -> other === callee, reached) || push!(reached, callee)
        length(reached) >= LEAST_BELOW && return true
    end
    return false
end

"The invalidated code for abstract arguments that the packages under study have precompiled, with the package of each."
function abstract_pieces(finder::SiteFinder, graph::Graph)
    packages, found = finder.tables.packages, Pair{Piece,Int}[]
    for piece in graph.pieces
        (piece.code !== nothing && piece.instance.def isa Method && !Base.isdispatchtuple(piece.instance.specTypes)) || continue
        image = image_owner(packages, piece.code)
        image !== nothing && packages.list[image].name in (finder.parsed::Parsed).studied && push!(found, piece => image)
    end
    return found
end

"Each abstract instance whose method names the function of some `uncalled` code in the same image, with that code."
function possible_callers(pieces::Vector{Pair{Piece,Int}}, uncalled::Vector{Pair{Piece,Int}})
    found, read = Pair{MethodInstance,Vector{MethodInstance}}[], IdDict{Method,LoweredCode}()
    names, seen = Any[called_as(piece.instance) for (piece, _) in uncalled], IdDict{MethodInstance,Nothing}()
    for (piece, image) in (isempty(uncalled) ? uncalled : pieces)
        instance, method = piece.instance, piece.instance.def::Method
        (haskey(seen, instance) || !isdefined(method, :source) || method.source === nothing) && continue
        seen[instance] = nothing
        named = get!(() -> LoweredCode(instance, method), read, method).statements
        callees = MethodInstance[
            uncalled[i].first.instance for i in 1:length(uncalled) if
            uncalled[i].second == image && uncalled[i].first.instance !== instance && haskey(named, names[i])
        ]
        isempty(callees) || push!(found, instance => callees)
    end
    return found
end

"How well the best of the calls in `code` fits `callee`, as `fit` counts."
function best_fit(code::Inferred, callee::MethodInstance)
    best, function_type = 0, parameters(callee.specTypes)[1]
    for i in 1:length(code.source.code)
        call = may_call(code, i, function_type) ? call_at(code, i) : nothing
        signature = call === nothing ? nothing : tuple_type(call.types)
        signature === nothing || (best = max(best, fit(signature, callee)))
    end
    return best
end

"The capture's `abandoned_calls`: an instance, and the uncalled one that was inferred for a call in it."
function abandoned_calls_json!(finder::SiteFinder, graph::Graph, ahead::Channel{Any}, deadline::Float64)
    pieces, callers = abstract_pieces(finder, graph), finder.callers
    is_uncalled(piece::Piece) = isempty(callers.lists[number!(callers, piece.instance)]) && has_many_below(piece)
    candidates = possible_callers(pieces, filter(pair -> is_uncalled(pair.first), pieces))
    # With only some of its callers, code would seem to go while another still brings it.
    length(candidates) <= MOST_CALLERS_INFERRED || return "[]"
    foreach(pair -> put!(ahead, pair.first), reverse(candidates))
    fits, best = Tuple{MethodInstance,MethodInstance,Int}[], IdDict{MethodInstance,Int}()
    for (caller, callees) in candidates
        time() < deadline || return "[]"
        code = inferred!(finder, caller)
        for callee in (code === nothing ? MethodInstance[] : callees)
            push!(fits, (caller, callee, best_fit(code::Inferred, callee)))
            best[callee] = max(get(best, callee, 2), fits[end][3])
        end
    end
    return json_array(String[
        json(Int[instance_row!(finder.tables, caller), instance_row!(finder.tables, callee)]) for
        (caller, callee, score) in fits if score == best[callee]
    ])
end
