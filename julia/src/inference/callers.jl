# The graph by method instance, as the search for call sites walks it.

"The calls between invalidated instances, and how many instances are invalidated with each."
struct Callers
    numbers::IdDict{MethodInstance,Int}
    instances::Vector{MethodInstance}
    lists::Vector{Vector{Int}}
    weights::Vector{Int}
    visited::Vector{Int}  # by whose walk last
end

function number!(callers::Callers, instance::MethodInstance)
    get!(callers.numbers, instance) do
        push!(callers.instances, instance),
        push!(callers.lists, Int[]),
        push!(callers.weights, 0),
        push!(callers.visited, 0)
        length(callers.instances)
    end
end

function Callers(logs::Logs, graph::Graph)
    callers = Callers(IdDict{MethodInstance,Int}(), MethodInstance[], Vector{Int}[], Int[], Int[])
    add!(callee, caller) = push!(callers.lists[number!(callers, callee)], number!(callers, caller))
    for node in graph.nodes, caller in node.callers
        add!(node.instance, caller.instance)
    end
    isempty(graph.nodes) && for (callee, list) in logs.callers, caller in list::Vector{MethodInstance}
        add!(callee::MethodInstance, caller)
    end
    return callers
end

callers_of(callers::Callers, callee::MethodInstance) =
    callers.instances[callers.lists[number!(callers, callee)]]

"Count an instance and all its callers. Counting stops at `enough`."
function weight!(callers::Callers, instance::MethodInstance, enough::Int = 2000)
    start = number!(callers, instance)
    callers.weights[start] > 0 && return callers.weights[start]
    reached, at = [start], 0
    callers.visited[start] = start
    while (at += 1) <= length(reached) < enough
        for caller in callers.lists[reached[at]]
            callers.visited[caller] == start || (callers.visited[caller] = start; push!(reached, caller))
        end
    end
    return callers.weights[start] = min(length(reached), enough)
end

"Return whether an instance is among its own callers, at any depth."
function is_recursive(callers::Callers, instance::MethodInstance)
    start = number!(callers, instance)
    reached, seen = [start], BitSet()
    for callee in reached, caller in callers.lists[callee]
        caller == start && return true
        caller in seen || (push!(seen, caller); push!(reached, caller))
    end
    return false
end
