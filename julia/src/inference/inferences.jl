# Infer each invalidated instance once, on two threads where Julia has them.

"The place for one instance's inferred code. Whichever task takes the lock first infers it."
mutable struct Slot
    const lock::ReentrantLock
    is_done::Bool
    code::Union{Nothing,Inferred}
end

mutable struct Inferences
    const recording::Recording
    const interpreters::Interpreters
    const worlds::IdDict{MethodInstance,UInt}
    const slots::IdDict{MethodInstance,Slot}
    const lock::ReentrantLock  # for `slots`
end

"""
Choose the world in which each instance is inferred.

Code that was valid once has its last world, where its callees are still cached and dispatch is what it was. Code
that was rejected at load has the world that past_world.jl makes, or the present one.
"""
function Inferences(draft::Draft, graph::Graph)
    worlds, interpreters = IdDict{MethodInstance,UInt}(), Interpreters(is_disposable(draft.request))
    past_world = nothing
    if any(came_loaded, graph.pieces)
        past_world = @guarded draft.tables.gaps "revival" nothing validate_in_past_world!(interpreters, graph)::Union{Nothing,UInt}
    end
    for piece in graph.pieces
        world = came_loaded(piece) ? past_world : piece.since
        world === nothing || get!(worlds, piece.instance, world)
    end
    slots = IdDict{MethodInstance,Slot}()
    return Inferences(draft.tables.recording, interpreters, worlds, slots, ReentrantLock())
end

function world_for(inferences::Inferences, instance::MethodInstance)
    dropped = dropped_code(instance, inferences.recording)
    return dropped === nothing ? get(inferences.worlds, instance, Base.get_world_counter()) : dropped.max_world
end

"Return an instance's inferred code, and infer it if no task has yet. Each task needs `interpreters` of its own."
function inferred!(inferences::Inferences, interpreters::Interpreters, instance::MethodInstance)
    slot = @lock inferences.lock get!(() -> Slot(ReentrantLock(), false, nothing), inferences.slots, instance)
    @lock slot.lock if !slot.is_done
        collect_garbage()
        slot.code = infer(interpreters, instance, world_for(inferences, instance))
        slot.is_done = true
    end
    return slot.code
end
