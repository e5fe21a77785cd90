# Build the graph up to Julia 1.11, where code does not list its calls.
#
# For loaded code the log has every call between invalidated instances, and only the later causes are missing. For
# precompiled code it has the first failure alone, but the tables that Julia verified are still in the package's
# image.

function whole_graph(tables::Tables, logs::Logs, index::MethodIndex, ::Bool)
    images = Pair{Image,UInt}[]
    found_all = can("images")
    for instance in logs.rejected, code in cached_code(instance::MethodInstance)
        code.max_world < code.min_world > tables.recording.first_world || continue
        image = image_of(tables.packages.images, code)
        image === nothing ? (found_all = false) :
        any(known -> known.first === image, images) || push!(images, image => code.min_world)
    end
    loaded, valid_callees = CodeNode[], Pair{MethodInstance,CodeNode}[]
    for (image, world) in (found_all ? images : Pair{Image,UInt}[])
        found_all &= add_image_nodes!(loaded, valid_callees, logs, index, image, world)
    end
    whole = found_all || isempty(logs.rejected)
    nodes = logged_nodes(tables, logs, index, !whole)
    dropped = IdDict{MethodInstance,CodeNode}(node.instance => node for node in nodes)
    for (instance, caller) in (whole ? valid_callees : Pair{MethodInstance,CodeNode}[])
        haskey(dropped, instance) && dropped[instance].since >= caller.since &&
            link!(dropped[instance], caller)
    end
    return Graph(whole ? append!(nodes, loaded) : nodes, whole, node -> node.code !== nothing)
end

"""
Return whether any of the `added` methods could really take the call behind an edge.

A call with concrete arguments also has an edge to the widened instance of a `@nospecialize` method. No new method
invalidates that edge, and the log does not tell it from an ordinary one. So this looks at what the caller passes.
"""
function may_dispatch_to(caller::CodeNode, @nospecialize(edge), added::Vector{Method})
    (edge isa MethodInstance && edge.def isa Method && edge.def.nospecialize != 0 && !came_loaded(caller)) ||
        return true
    code =
        haskey(UNLOADED, "sites") || !can("sites") ? nothing :
        infer(Interpreters(false), caller.instance, caller.since)
    code === nothing && return true
    is_called = false
    for i in 1:length(code.source.code)
        call = call_at(code, i)
        signature = call === nothing ? nothing : tuple_type(call.types)
        (signature === nothing || family(signature) !== family(edge.specTypes)) && continue
        is_called = true
        for method in added
            intersection(signature, method.sig) === Union{} || return true
        end
    end
    return !is_called
end

function logged_nodes(tables::Tables, logs::Logs, index::MethodIndex, with_rejected::Bool)
    recording, by_instance, nodes = tables.recording, IdDict{MethodInstance,CodeNode}(), CodeNode[]
    function add!(instance::MethodInstance, code::Union{Nothing,CodeInstance}, fate::String, world::UInt)
        haskey(by_instance, instance) && return
        by_instance[instance] =
            CodeNode(instance, code, fate, code === nothing ? world : max(code.min_world, code.max_world))
        push!(nodes, by_instance[instance])
    end
    for (i, instance) in enumerate(logs.dropped)
        add!(
            instance,
            dropped_code(instance, recording),
            "dropped",
            get(logs.worlds, i, recording.last_world)
        )
    end
    for instance in (with_rejected ? logs.rejected : Any[])
        add!(instance::MethodInstance, invalidated_code(tables, instance), "rejected", recording.last_world)
    end
    later = IdDict{Any,Any}()
    function add_later!(node::CodeNode, @nospecialize(edge))
        key = Pair{Any,UInt}(edge, node.since)
        haskey(later, key) || (later[key] = later_breakage(index, edge, node.since))
        breakage = later[key]::Breakage
        (isempty(breakage.added) || may_dispatch_to(node, edge, breakage.added)) && break!(node, breakage)
    end
    for callee in nodes, instance in callers_of(logs, callee.instance)
        caller = get(by_instance, instance, nothing)
        caller === nothing || (link!(callee, caller); add_later!(caller, callee.instance))
    end
    for call in logs.broken
        node = get(by_instance, call.dependent, nothing)
        (node === nothing || call.at_load && !came_loaded(node)) && continue
        add_later!(node, call.edge)
        break!(node, logged_breakage(call))
    end
    return nodes
end

"""
Return the two tables that Julia verified in an image, or `nothing`. Other vectors there may hold stale pointers,
so the tables are recognized by the addresses in them, and no pointer is followed until then.

The first table has the callers, each with its numbers: how many targets it has, those targets, and its callees
among the callers.

The second has the targets, in threes: the signature if it is an `invoke`, the callee or a signature, and the
methods that it matched.
"""
function verified_tables(image::Image)
    vectors = Vector{Any}[object::Vector{Any} for object in objects_in(image, Vector{Any})]
    lists, numbers = Set{UInt}(address(vector) for vector in vectors),
    Set{UInt}(address(vector) for vector in objects_in(image, Vector{Int32}))
    filter!(
        vector ->
            length(vector) >= 2 && UInt(pointer(vector)) in image.addresses &&
            UInt(pointer(vector, length(vector))) in image.addresses,
        vectors
    )
    word(vector::Vector{Any}, i::Int) = unsafe_load(Ptr{UInt}(pointer(vector)), i)
    is_call(vector::Vector{Any}, i::Int) =
        word(vector, i) == 0 && word(vector, i + 1) != 0 && word(vector, i + 2) in lists
    callers = filter(
        vector -> iseven(length(vector)) && all(i -> word(vector, i) in numbers, 2:2:length(vector)),
        vectors
    )
    length(callers) == 1 || return nothing
    table = callers[1]
    count =
        1 + maximum(
            i -> (own = table[i]::Vector{Int32}; Int(maximum(own[2:(own[1] + 1)]; init = Int32(0)))),
            2:2:length(table)
        )
    targets = filter(vectors) do vector
        starts = 1:3:length(vector)
        length(vector) == 3 * count && any(i -> is_call(vector, i), starts) &&
            all(i -> word(vector, i + 1) != 0 != word(vector, i + 2), starts)
    end
    return length(targets) == 1 ? (table, targets[1]) : nothing
end

"""
Add the code that was invalid when an image loaded, and its calls of valid code. Return whether the image's tables
were found.
"""
function add_image_nodes!(nodes::Vector{CodeNode}, valid_callees::Vector{Pair{MethodInstance,CodeNode}},
    logs::Logs,
    index::MethodIndex, image::Image, world::UInt)
    found = verified_tables(image)
    found === nothing && return false
    (table, targets), rejected = found, IdDict{Any,Any}()
    foreach(instance -> rejected[instance] = nothing, logs.rejected)
    own = Dict{Int,CodeNode}()
    for i in 1:2:length(table)
        instance = table[i]::MethodInstance
        haskey(rejected, instance) || continue
        codes = filter(
            code -> code.max_world < code.min_world && address(code) in image.addresses,
            cached_code(instance)
        )
        own[i ÷ 2] = CodeNode(instance, isempty(codes) ? nothing : codes[1], "rejected", world)
        push!(nodes, own[i ÷ 2])
    end
    answers = Dict{Int32,Vector{Breakage}}()
    for i in 1:2:length(table)
        node = get(own, i ÷ 2, nothing)
        node === nothing && continue
        numbers = table[i + 1]::Vector{Int32}
        for number in numbers[2:(numbers[1] + 1)]
            for breakage in get!(() -> target_breakages(logs, index, targets, number, world), answers, number)
                break!(node, breakage)
            end
        end
        for number in numbers[(numbers[1] + 2):end]
            haskey(own, Int(number)) ? link!(own[Int(number)], node) :
            push!(valid_callees, table[2 * number + 1]::MethodInstance => node)
        end
    end
    return true
end

function target_breakages(logs::Logs, index::MethodIndex, targets::Vector{Any}, number::Int32, world::UInt)
    invoked, edge, expected = entry(targets, 3 * number + 1), targets[3 * number + 2], targets[3 * number + 3]
    invoked === nothing || return invoke_breakages(index, invoked, edge, world, true)
    named = get(logs.failed, Pair{Any,Int32}(edge, number), nothing)
    named isa Vector{Method} || return Breakage[later_breakage(index, edge, world)]
    known = methods_in(expected)
    deleted = Method[method for method in known if was_removed(method, world)]
    named = without_uncovered(index, edge_signature(edge), named, deleted)
    strangers = with_hidden(index, edge_signature(edge), known, named,
        isempty(named) && isempty(deleted) ? known : Method[],
        index.recording.first_world, world)
    return Breakage[Breakage(edge, strangers, deleted, named), later_breakage(index, edge, world, strangers)]
end
