# Infer each invalidated instance once.

mutable struct Inferences
    const recording::Recording
    const interpreters::Interpreters
    # These are the second thread's, or the same again where there is to be none.
    const helper::Interpreters
    const worlds::IdDict{MethodInstance,UInt}
    const results::IdDict{MethodInstance,Union{Nothing,Inferred}}
end

"""
Choose the world in which each instance is inferred.

Code that was valid once has its last world, where its callees are still cached and dispatch is what it was. Code
that was rejected at load has the world that past_world.jl makes, or the present one.
"""
function Inferences(draft::Draft, graph::Graph)
    worlds, interpreters = IdDict{MethodInstance,UInt}(), Interpreters(is_disposable(draft.request))
    past_world = nothing
    if any(came_loaded, graph.nodes)
        past_world = @guarded draft.tables.gaps "revival" nothing validate_in_past_world!(interpreters, graph)::Union{Nothing,UInt}
    end
    for node in graph.nodes
        world = came_loaded(node) ? past_world : node.since
        world === nothing || get!(worlds, node.instance, world)
    end
    helper = is_disposable(draft.request) && has_second_thread() ? with_same_lookups(interpreters) : interpreters
    return Inferences(draft.tables.recording, interpreters, helper, worlds,
        IdDict{MethodInstance,Union{Nothing,Inferred}}())
end

function world_for(inferences::Inferences, instance::MethodInstance)
    dropped = dropped_code(instance, inferences.recording)
    return dropped === nothing ? get(inferences.worlds, instance, Base.get_world_counter()) : dropped.max_world
end

"Return an instance's inferred code, or `nothing` if Julia cannot infer it."
function inferred!(inferences::Inferences, instance::MethodInstance)
    get!(inferences.results, instance) do
        collect_garbage()
        infer(inferences.interpreters, instance, world_for(inferences, instance))
    end
end

"""
Infer the `instances` that have not been yet, on two threads where that is possible, so that `inferred!` has their
code at once. None is begun after the `deadline`.
"""
function infer_all!(inferences::Inferences, instances::Vector{MethodInstance}, deadline::Float64)
    wanted, seen = MethodInstance[], IdDict{Any,Any}()
    for instance in instances
        haskey(inferences.results, instance) || haskey(seen, instance) || push!(wanted, instance)
        seen[instance] = nothing
    end
    worlds = UInt[world_for(inferences, instance) for instance in wanted]
    results = Any[missing for _ in wanted]
    share_work(length(wanted), inferences.helper !== inferences.interpreters) do i, thread
        time() < deadline || return
        collect_garbage()
        results[i] = infer(thread == 1 ? inferences.interpreters : inferences.helper, wanted[i], worlds[i])
    end
    for i in 1:length(wanted)
        results[i] === missing || (inferences.results[wanted[i]] = results[i]::Union{Nothing,Inferred})
    end
    return nothing
end
