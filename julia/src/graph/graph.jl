# The whole graph has every invalidated `CodeInstance`, the calls between them, and each invalidated call with all
# its causes. The capture calls those nodes `pieces`. Where they come from depends on Julia: see
# internals/graph.jl.

"An invalidated call. Any one of the methods that were `added` or `deleted` is enough to invalidate it."
struct Breakage
    edge::Any                             # a callee instance, a signature or a binding
    added::Vector{Method}
    deleted::Vector{Method}
    named::Union{Nothing,Vector{Method}}  # if it failed at load: the new matches that Julia's log would name
end

"""
A `CodeInstance` that cannot be used.

Its `fate` is "dropped" if it was invalidated while loaded, "rejected" if that happened as it loaded, "unseen" if
Julia never got to look at it, or "earlier" if it was invalidated before the recording.
"""
mutable struct CodeNode
    const instance::MethodInstance
    const code::Union{Nothing,CodeInstance}
    const fate::String
    const since::UInt  # the last world in which it was valid, or the one in which it was loaded
    const broken::Vector{Breakage}
    const callees::Vector{CodeNode}
    const callers::Vector{CodeNode}
    # These callees were rejected, but Julia does not look at them when it verifies this code.
    const unchecked::Vector{CodeNode}
    number::Int        # its place in the graph, from 1; 0 if it was not invalidated
end
CodeNode(instance::MethodInstance, code::Union{Nothing,CodeInstance}, fate::String, since::UInt) =
    CodeNode(instance, code, fate, since, Breakage[], CodeNode[], CodeNode[], CodeNode[], 0)

struct Graph
    nodes::Vector{CodeNode}
    whole::Bool
end

came_loaded(node::CodeNode) = node.fate == "rejected" || node.fate == "unseen"

function link!(callee::CodeNode, caller::CodeNode)
    (callee === caller || any(other -> other === callee, caller.callees)) && return nothing
    push!(caller.callees, callee)
    push!(callee.callers, caller)
    return nothing
end

"Note an invalidated call, unless it has no cause. Its causes join those that the same edge has already."
function break!(node::CodeNode, new::Breakage)
    new.named === nothing && isempty(new.added) && isempty(new.deleted) && !is_binding(new.edge) &&
        return nothing
    at = findfirst(old -> old.edge === new.edge, node.broken)
    at === nothing && return (push!(node.broken, new); nothing)
    old = node.broken[at]
    node.broken[at] = Breakage(new.edge, joined(old.added, new.added), joined(old.deleted, new.deleted),
        old.named === nothing ? new.named : old.named)
    return nothing
end

"""
Return the methods of both lists, each once. A list that gains nothing is returned itself, so that equal lists
stay shared.
"""
function joined(old::Vector{Method}, new::Vector{Method})
    (old === new || isempty(new)) && return old
    isempty(old) && return new
    length(new) == 1 && among(new[1], old) && return old
    seen = IdDict{Any,Any}(method => nothing for method in old)
    return append!(copy(old), Method[method for method in new if !haskey(seen, method)])
end

"""
Make the graph of the candidates that are invalidated: those with an invalidated call, and their callers.

Code that Julia threw away for no reason that shows is kept too, and the report lists it as unattributed.
"""
function Graph(candidates::Vector{CodeNode}, whole::Bool, thrown_away::F) where {F}
    nodes = CodeNode[]
    function keep!(root::CodeNode)
        root.number == 0 || return
        push!(nodes, root)
        at = root.number = length(nodes)
        while at <= length(nodes)
            for caller in nodes[at].callers
                caller.number == 0 && (push!(nodes, caller); caller.number = length(nodes))
            end
            at += 1
        end
    end
    foreach(node -> isempty(node.broken) || keep!(node), candidates)
    foreach(node -> thrown_away(node)::Bool && keep!(node), candidates)
    for node in nodes
        filter!(callee -> callee.number > 0, node.callees)
        filter!(callee -> callee.number > 0, node.unchecked)
    end
    return Graph(nodes, whole)
end

logged_breakage(call::BrokenCall) =
    call.deleted ? Breakage(call.edge, Method[], call.causes, nothing) :
    Breakage(call.edge, call.causes, Method[], call.at_load ? call.causes : nothing)

"Return the graph's invalidated calls, in the same form as those of the logs."
function broken_calls(graph::Graph)
    return BrokenCall[
        BrokenCall(
            call.edge,
            node.instance,
            call.named === nothing ? call.added : call.named::Vector{Method},
            false,
            call.named !== nothing
        )
        for node in graph.nodes for call in node.broken if !is_binding(call.edge)
    ]
end

function graph_json!(tables::Tables, graph::Graph)
    recording, nodes, calls = tables.recording, String[], String[]
    for node in graph.nodes
        code = node.code
        holds_code =
            code !== nothing && has_code(code) && node.fate != "earlier" &&
            !is_ours(tables.packages, node.instance, code) &&
            (node.fate != "dropped" || had_code(tables, node.instance))
        holds_code && is_quick(recording) && adopt!(tables, node.instance, code::CodeInstance)
        microseconds = holds_code ? round(Int, min(seconds_spent(code::CodeInstance), 1e5) * 1e6) : 0
        push!(
            nodes,
            json_array([json(instance_row!(tables, node.instance)), json(node.fate), json(holds_code),
                json(microseconds),
                json(moment(recording, node.since)),
                json(Int[callee.number - 1 for callee in node.callees]),
                json(code === nothing || !has_code(code) || !is_dispatched_to(node.instance)),
                json(Int[callee.number - 1 for callee in node.unchecked])])
        )
        for call in node.broken
            kind, value = reference!(tables, call.edge)
            push!(
                calls,
                json_array([
                    json(node.number - 1), json(string(kind)), json(value),
                    json(list_row!(tables, call.added)),
                    json(list_row!(tables, call.deleted)),
                    json(call.named === nothing ? nothing : list_row!(tables, call.named::Vector{Method}))])
            )
        end
    end
    return json_object([
        "whole" => json(graph.whole),
        "pieces" => json_array(nodes),
        "calls" => json_array(calls)
    ])
end

"""
Estimate, for each new method, how much its deletion could save.

Each invalidated call shares the `weight` of its instance among the lines that define its causes.
"""
function cause_weights(graph::Graph, weight::F) where {F}
    weights, lists = IdDict{Method,Float64}(), IdDict{Vector{Method},Int}()
    for node in graph.nodes, call in node.broken
        lists[call.added] = get(lists, call.added, 0) + weight(node.instance)::Int
    end
    for (list, total) in lists
        lines = length(Set{Tuple{Symbol,Int32}}((method.file, method.line) for method in list))
        foreach(method -> weights[method] = get(weights, method, 0.0) + total / lines, list)
    end
    return weights
end
