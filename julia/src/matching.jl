# What the log leaves out about an edge. Julia blames only the first method that hits loaded code,
# so look for the others. Julia's own lookup sorts its answer, in time quadratic in a flood's size;
# intersecting the edge with each new method of its function is linear.

"The type that dispatch on `signature` starts from, or `nothing` where several could."
function family(@nospecialize(signature))
    items = parameters(signature)
    callee = isempty(items) ? nothing : Base.unwrap_unionall(items[1])
    return callee isa DataType && (Base.isType(callee) || !isabstracttype(callee)) ? callee.name : nothing
end

function method_table(@nospecialize(signature))
    @static if isdefined(Core, :methodtable)
        return Core.methodtable
    else
        return ccall(:jl_method_table_for, Any, (Any,), signature)
    end
end

"The methods of `table` that arrived during the recording, by family."
function new_methods(table::Core.MethodTable, recording::Recording)
    families = IdDict{Any,Any}()
    Base.visit(table) do method
        method isa Method && recording.first_world < method.primary_world <= recording.last_world &&
            push!(get!(() -> Method[], families, family(method.sig))::Vector{Method}, method)
    end
    return families
end

function matching_methods(candidates::Vector{Method}, @nospecialize(edge))
    signature = edge_signature(edge)
    called = edge isa MethodInstance ? edge.def : nothing
    found = Any[]
    for method in candidates
        (method === called || intersection(signature, method.sig) === Union{}) && continue
        called isa Method && more_specific(called, method) && continue
        push!(found, method)
    end
    return found
end

"For each edge: whether its argument types are all concrete, and the new methods that match it."
function edges_json!(tables::Tables, calls::Calls)
    rows, by_table = Table(), IdDict{Any,Any}()
    for call in calls.broken
        row!(rows, call.edge) do
            signature, found = edge_signature(call.edge), Any[]
            table = method_table(signature)
            # A foreign log does not say when it began, so which methods are new is unknown.
            if table isa Core.MethodTable && tables.recording.first_world > 0
                families = get!(() -> new_methods(table, tables.recording), by_table, table)::IdDict{Any,Any}
                found = matching_methods(get(families, family(signature), Method[])::Vector{Method}, call.edge)
            end
            kind, value = reference!(tables, call.edge)
            json_array([json(string(kind)), json(value), json(signature isa DataType && Base.isdispatchtuple(signature)),
                        json(list_row!(tables, found))])
        end
    end
    return json_array(rows.rows)
end

"The deleted and the called methods that are gone, each with the method now in its place, if any."
function removed_json!(tables::Tables, calls::Calls)
    methods = copy(calls.deleted)
    for call in calls.broken
        edge = call.edge
        edge isa MethodInstance && edge.def isa Method && push!(methods, edge.def::Method)
    end
    rows = String[]
    for method in unique!(objectid, methods)
        current = current_method(method)
        current === method || push!(rows, json_array([
            json(method_row!(tables, method)), json(current === nothing ? nothing : method_row!(tables, current))]))
    end
    return json_array(rows)
end
