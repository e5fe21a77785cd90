# Build the graph on Julia 1.12 and later, where each `CodeInstance` lists its own calls. base/staticdata.jl,
# which comes with Julia, shows how that list is laid out.

"Precompiled code that Julia has not verified has this as its last world."
const UNSEEN = UInt(1)

struct EdgeReader
    tables::Tables
    index::MethodIndex
    nodes::Vector{CodeNode}
    by_code::IdDict{CodeInstance,CodeNode}
    by_instance::IdDict{MethodInstance,Vector{CodeNode}}
    loaded_in::IdDict{Module,UInt}       # the world in which each image was loaded
    logged::IdDict{Any,Any}              # the instances and bindings that the first log names
    # This has the questions that were asked about each signature or callee, with their answers.
    answers::SharedCache
    loose::Vector{Pair{MethodInstance,CodeNode}}  # calls that name an instance, not its code
end

function whole_graph(tables::Tables, logs::Logs, index::MethodIndex, on_two_threads::Bool)
    recording = tables.recording
    reader = EdgeReader(tables, index, CodeNode[], IdDict{CodeInstance,CodeNode}(),
        IdDict{MethodInstance,Vector{CodeNode}}(),
        IdDict{Module,UInt}(), IdDict{Any,Any}(), SharedCache(), Pair{MethodInstance,CodeNode}[])
    foreach(instance -> reader.logged[instance] = nothing, logs.dropped)
    foreach(partition -> reader.logged[binding_of!(tables, partition)] = nothing, logs.redefined)
    unusable =
        is_quick(recording) ? unusable_in_images(tables) :
        CodeInstance[code for code in logs.rejected if code isa CodeInstance]
    find_load_worlds!(reader, unusable)
    for instance in logs.dropped, code in cached_code(instance)
        was_dropped(code, recording) && node!(reader, code)
    end
    # Julia verifies all that an image offers. Unseen code that none of that calls would never be used anyway.
    foreach(code -> code.max_world == UNSEEN || node!(reader, code), unusable)
    at = 0
    while (at += 1) <= length(reader.nodes)
        follow_calls!(reader, reader.nodes[at])
    end
    on_two_threads && has_second_thread() && look_up_calls(reader)
    foreach(node -> find_broken_calls!(reader, node), reader.nodes)
    for (instance, caller) in reader.loose, callee in get(reader.by_instance, instance, CodeNode[])
        # Julia follows such a call when the callee is dropped, but not when it verifies the caller.
        callee.since >= caller.since && callee !== caller || continue
        came_loaded(callee) ? push!(caller.unchecked, callee) : link!(callee, caller)
    end
    add_logged_calls!(reader, logs)
    return Graph(reader.nodes, is_quick(recording), node -> was_thrown_away(reader, node))
end

was_thrown_away(reader::EdgeReader, node::CodeNode) =
    has_code(node.code::CodeInstance) &&
    (node.fate == "rejected" || node.fate == "dropped" && haskey(reader.logged, node.instance))

"Return the code that the packages of the recording brought, and that is not valid."
function unusable_in_images(tables::Tables)
    recording, found = tables.recording, CodeInstance[]
    haskey(tables.gaps, "compiled_by") && error(tables.gaps["compiled_by"])
    for image in tables.packages.images
        (image.root === SnoopCollapse || any(mod -> mod === image.root, recording.loaded::Vector{Module})) &&
            continue
        for object in objects_in(image, CodeInstance)
            code = object::CodeInstance
            code.max_world < recording.last_world && code.min_world <= recording.last_world &&
                push!(found, code)
        end
    end
    return found
end

"""
Find the world in which each image was loaded.

All of an image's methods arrive in one world, and its code starts there unless it was found valid.
"""
function find_load_worlds!(reader::EdgeReader, unusable::Vector{CodeInstance})
    function note!(@nospecialize(object), world::UInt)
        root = top_module(object)
        root isa Module && (reader.loaded_in[root] = max(world, get(reader.loaded_in, root, UInt(0))))
    end
    for methods in values(families!(reader.index, Tuple)), method in methods::Vector{Method}
        method.primary_world > reader.tables.recording.first_world && note!(method, method.primary_world)
    end
    foreach(code -> code.max_world <= UNSEEN && note!(code, code.min_world), unusable)
    return nothing
end

"""
Return the `CodeNode` for `code`, or `nothing` if the code is valid, or was already invalid when its package was
saved.
"""
function node!(reader::EdgeReader, code::CodeInstance)
    recording = reader.tables.recording
    code.max_world < recording.last_world || return nothing
    haskey(reader.by_code, code) && return reader.by_code[code]
    code.max_world == 0 && code.min_world <= 1 && return nothing
    root = top_module(code)
    loaded =
        code.max_world <= UNSEEN ? code.min_world :
        root isa Module ? get(reader.loaded_in, root, UInt(0)) : UInt(0)
    since = max(loaded, code.max_world)
    fate = code.max_world >= loaded ? "dropped" : code.max_world == UNSEEN ? "unseen" : "rejected"
    earlier = fate == "dropped" ? since < recording.first_world : since <= recording.first_world
    node = reader.by_code[code] = CodeNode(instance_of(code), code, earlier ? "earlier" : fate, since)
    push!(reader.nodes, node)
    push!(get!(() -> CodeNode[], reader.by_instance, node.instance), node)
    return node
end

"""
Call `visit(kind, edge, targets, open)` for each of the code's edges. The edge comes boxed, so that
nothing is compiled for its type.

- `:call`: a callee instance or a signature, what it reached, and whether that left some arguments uncovered.
- `:uncovered`: a signature that no method covered, if no `:call` says so.
- `:invoke`: a signature, and the one thing that it reached.
- `:global`: a binding.
"""
function each_edge(visit::F, code::CodeInstance) where {F}
    edges = isdefined(code, :edges) ? code.edges : Core.svec()
    uncovered = Any[edges[i - 1] for i in 2:length(edges) if edges[i] isa Core.MethodTable]
    i = 1
    while i <= length(edges)
        item = edges[i]
        if item isa Int  # the number of matches, the signature, and each match
            signature = Ref{Any}(edges[i + 1])
            visit(:call, signature, Any[edges[i + 1 + j] for j in 1:abs(item)], item <= 0)
            item <= 0 && filter!(other -> other !== signature[], uncovered)
            i += 1 + abs(item)
        elseif item isa CodeInstance || item isa MethodInstance
            visit(:call, Ref{Any}(as_instance(item)), Any[item], false)
        elseif is_binding(item)
            visit(:global, Ref{Any}(item), Any[], false)
        elseif item isa Type
            i += 1
            edges[i] isa Core.MethodTable || visit(:invoke, Ref{Any}(item), Any[edges[i]], false)
        elseif !(item isa Method)
            error("a CodeInstance has an edge of an unknown kind: " * type_text(typeof(item)))
        end
        i += 1
    end
    for i in 1:length(uncovered)
        visit(:uncovered, Ref{Any}(uncovered[i]), Any[], true)
    end
    return nothing
end

follow_calls!(reader::EdgeReader, node::CodeNode) =
    each_edge(node.code::CodeInstance) do _, _, targets, _
        foreach(i -> follow!(reader, node, targets[i]), 1:length(targets))
    end

"Return whether code was rejected as it loaded, and not invalidated later."
failed_at_load(node::CodeNode) = node.since > (node.code::CodeInstance).max_world

function find_broken_calls!(reader::EdgeReader, node::CodeNode)
    node.instance.def isa Method && read_globals!(reader, node, failed_at_load(node))
    each_edge(node.code::CodeInstance) do kind, edge, targets, open
        kind === :global && return read_binding!(reader, node, edge[]::Core.Binding, failed_at_load(node))
        foreach(breakage -> break!(node, breakage), breakages!(reader, node, kind, edge, targets, open))
    end
end

"""
Fill the caches for `find_broken_calls!` on two threads. A few calls take most of the time, so each is left to the
thread that meets it first.
"""
function look_up_calls(reader::EdgeReader)
    threads = SharedCache()
    share_work(length(reader.nodes), true) do i, thread
        node = reader.nodes[i]
        each_edge(node.code::CodeInstance) do kind, edge, targets, open
            kind !== :global && cache!(threads, edge[], thread) === thread &&
                breakages!(reader, node, kind, edge, targets, open)
        end
    end
end

"Return what invalidates one call, which is given as `each_edge` gives it."
function breakages!(reader::EdgeReader, node::CodeNode, kind::Symbol, edge::Base.RefValue{Any},
    targets::Vector{Any}, open::Bool)
    length(targets) == 1 && !open && kind === :call && has_no_rival(as_instance(targets[1])) && return Breakage[]
    callees, at_load = Any[as_instance(targets[i]) for i in 1:length(targets)], failed_at_load(node)
    kind === :invoke && return invoke_breakages(reader.index, edge[], callees[1], node.since, at_load)
    return call_breakages!(reader.index, reader.answers, edge[], callees, open, node.since,
        at_load && kind === :call)
end

"""
Return whether a method is the only one that its own signature matches. Julia marks a method for as long as that
is so.
"""
has_no_rival(@nospecialize(callee)) =
    hasfield(Method, :dispatch_status) && method_of(callee).dispatch_status & 0x2 != 0

function follow!(reader::EdgeReader, node::CodeNode, @nospecialize(target))
    target isa MethodInstance && push!(reader.loose, target => node)
    callee = target isa CodeInstance ? node!(reader, target) : nothing
    callee === nothing || link!(callee, node)
    return nothing
end

"""
Note that code reads a redefined binding. Not every change to a binding invalidates loaded code, so for that the
log decides.
"""
function read_binding!(reader::EdgeReader, node::CodeNode, binding::Core.Binding, at_load::Bool)
    was_redefined(binding) || return nothing
    early = binding.partitions.min_world <= node.since
    (early ? at_load : haskey(reader.logged, binding) || node.fate == "earlier") &&
        break!(node, Breakage(binding, Method[], Method[], early ? Method[] : nothing))
    return nothing
end

"Note the redefined globals that a method names. They are not among its edges, but Julia marks such a method."
function read_globals!(reader::EdgeReader, node::CodeNode, at_load::Bool)
    method = node.instance.def::Method
    method.did_scan_source & 0x4 == 0 ||
        foreach(binding -> read_binding!(reader, node, binding, at_load), redefined_globals(method))
    return nothing
end

"""
Add the calls that the first log blames, so that the graph has them even where our reading of Julia's rules falls
short.
"""
function add_logged_calls!(reader::EdgeReader, logs::Logs)
    for call in logs.broken
        (call.at_load || call.deleted) && continue
        nodes, world = get(reader.by_instance, call.dependent, CodeNode[]), call.causes[1].primary_world
        any(node -> any(known -> known.edge === call.edge, node.broken), nodes) && continue
        for node in nodes
            node.fate == "dropped" && node.since == world - 1 && break!(node, logged_breakage(call))
        end
    end
    return nothing
end
