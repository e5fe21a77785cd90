# Find the methods that invalidate one call in one `CodeInstance`, by the rules in dispatch.jl.

struct Answer
    callees::Vector{Any}
    open::Bool
    since::UInt
    at_load::Bool
    breakages::Vector{Breakage}
end

method_of(@nospecialize(callee)) = callee isa Method ? callee : (callee::MethodInstance).def::Method

"""
Return what invalidates a call that was compiled to reach `callees`, each of which is an instance or only a
method.

The call is `open` if they did not cover its signature. Much code asks the same question, so the answers are kept.
"""
function call_breakages!(index::MethodIndex, answers::SharedCache, @nospecialize(edge), callees::Vector{Any},
    open::Bool, since::UInt, at_load::Bool)
    earlier = cached(answers, edge)
    earlier isa Vector{Answer} || (earlier = cache!(answers, edge, Answer[])::Vector{Answer})
    known = @lock answers.lock first_answer(earlier, callees, open, since, at_load)
    known === nothing || return known
    answer = Answer(callees, open, since, at_load, call_breakages(index, edge, callees, open, since, at_load))
    @lock answers.lock push!(earlier, answer)
    return answer.breakages
end

function first_answer(answers::Vector{Answer}, callees::Vector{Any}, open::Bool, since::UInt, at_load::Bool)
    for answer in answers
        answer.open == open && answer.since == since && answer.at_load == at_load &&
            length(answer.callees) == length(callees) &&
            all(i -> answer.callees[i] === callees[i], 1:length(callees)) && return answer.breakages
    end
    return nothing
end

function call_breakages(index::MethodIndex, @nospecialize(edge), callees::Vector{Any}, open::Bool, since::UInt,
    at_load::Bool)
    collect_garbage()
    signature, found, strangers = edge_signature(edge), Breakage[], Method[]
    expected = Method[method_of(callees[i]) for i in 1:length(callees)]
    failure = at_load ? strangers_at_load(index, signature, expected, since) : nothing
    if failure !== nothing
        named, strangers = failure
        push!(
            found,
            Breakage(
                edge,
                strangers,
                Method[method for method in expected if was_removed(method, since)],
                named
            )
        )
    end
    for callee in callees
        callee isa MethodInstance && push!(found, later_breakage(index, callee, since, strangers))
    end
    open && push!(found, later_breakage(index, signature, since, strangers))
    return found
end

"Return what would have invalidated an edge after the world `since`, had its caller still been valid."
function later_breakage(
    index::MethodIndex,
    @nospecialize(edge),
    since::UInt,
    strangers::Vector{Method} = Method[]
)
    edge isa MethodInstance ||
        return Breakage(edge, filling(index, edge, since, strangers), Method[], nothing)
    called = edge.def
    removed =
        called isa Method && was_removed(called, index.recording.last_world) && !was_removed(called, since)
    return Breakage(
        edge,
        replacing(index, edge, since, strangers),
        removed ? Method[called::Method] : Method[],
        nothing
    )
end

function invoke_breakages(
    index::MethodIndex,
    @nospecialize(signature),
    @nospecialize(callee),
    since::UInt,
    at_load::Bool
)
    called, found = method_of(callee), Breakage[]
    better = outranking(index, signature, called)
    removed = was_removed(called, index.recording.last_world) ? Method[called] : Method[]
    (isempty(better) && isempty(removed)) && return found
    picked = at_load ? invoked_method(signature, since) : called
    if picked !== called
        push!(
            found,
            Breakage(signature, Method[method for method in better if method.primary_world <= since],
                was_removed(called, since) ? removed : Method[],
                picked !== nothing && among(picked, better) ? Method[picked] : Method[])
        )
    end
    callee isa MethodInstance &&
        push!(
            found,
            Breakage(
                callee,
                Method[method for method in better if method.primary_world > since],
                removed,
                nothing
            )
        )
    return found
end
