# Explain the code that nothing calls. Julia infers a method for an abstract call, gives up on the call, and keeps
# the method's code with no backedge. That code is no longer compiled once the call is gone, so an edit saves it
# too.

"Uncalled code is looked into only if at least this many invalidated instances are below it."
const LEAST_BELOW = 5

"The most instances that are inferred in search of the calls."
const MOST_CALLERS_INFERRED = 600

"Count a `CodeInstance` and its callees at any depth. Counting stops at `enough`."
function count_below(node::CodeNode, enough::Int = 100)
    reached, seen = CodeNode[node], BitSet(node.number)
    for each in reached, callee in (length(reached) < enough ? each.callees : CodeNode[])
        callee.number in seen || (push!(seen, callee.number); push!(reached, callee))
    end
    return length(reached)
end

"""
Return the invalidated code for abstract arguments that the studied packages have precompiled, each with its
package.
"""
function abstract_nodes(finder::SiteFinder, graph::Graph)
    packages, found = finder.tables.packages, Pair{CodeNode,Int}[]
    for node in graph.nodes
        (node.code !== nothing && node.instance.def isa Method && !Base.isdispatchtuple(node.instance.specTypes)) || continue
        image = image_owner(packages, node.code)
        image !== nothing && packages.list[image].name in (finder.parsed::Parsed).studied && push!(found, node => image)
    end
    return found
end

"""
Return the instances among `nodes` that are in the same `image` as `callee`, and whose methods name its function.
"""
function possible_callers!(read::IdDict{Method,LoweredCode}, nodes::Vector{Pair{CodeNode,Int}}, callee::MethodInstance, image::Int)
    found, name = IdDict{MethodInstance,Nothing}(), called_as(callee)
    for (node, other) in nodes
        instance, method = node.instance, node.instance.def::Method
        (other == image && instance !== callee && isdefined(method, :source) && method.source !== nothing) || continue
        haskey(get!(() -> LoweredCode(instance, method), read, method).statements, name) && (found[instance] = nothing)
    end
    return collect(keys(found))
end

"Return how well any call in `code` matches the signature of `callee`, from 0 if none does to 3 if one does exactly."
function best_fit(code::Inferred, callee::MethodInstance)
    best, function_type = 0, parameters(callee.specTypes)[1]
    for i in 1:length(code.source.code)
        call = may_call(code, i, function_type) ? call_at(code, i) : nothing
        signature = call === nothing ? nothing : tuple_type(call.types)
        signature === nothing || (best = max(best, fit(signature, callee)))
    end
    return best
end

"""
Return as JSON the calls that Julia gave up on. Each is a pair of the caller, and the method instance that Julia
had inferred for the call and has kept.

Either all the callers of such an instance are listed, or none is. With only some, an edit to those would seem to
remove the instance, while Julia would still infer it for another caller.
"""
function abandoned_calls_json!(finder::SiteFinder, graph::Graph, deadline::Float64)
    nodes, callers, rows = abstract_nodes(finder, graph), finder.callers, String[]
    uncalled = filter(pair -> isempty(callers.lists[number!(callers, pair.first.instance)]), nodes)
    sizes = Int[count_below(node) for (node, _) in uncalled]
    read, inferred = IdDict{Method,LoweredCode}(), IdDict{MethodInstance,Nothing}()
    for i in sortperm(Int[-size for size in sizes])
        (sizes[i] >= LEAST_BELOW && time() < deadline) || break
        callee = uncalled[i].first.instance
        possible = possible_callers!(read, nodes, callee, uncalled[i].second)
        length(inferred) + count(caller -> !haskey(inferred, caller), possible) <= MOST_CALLERS_INFERRED || continue
        fits = Int[]
        for caller in possible
            inferred[caller], code = nothing, inferred!(finder, caller)
            push!(fits, code === nothing ? 0 : best_fit(code, callee))
        end
        best = maximum(fits; init = 2)
        for j in 1:length(possible)
            fits[j] == best && push!(rows, json(Int[instance_row!(finder.tables, possible[j]), instance_row!(finder.tables, callee)]))
        end
    end
    return json_array(sort!(rows))
end
