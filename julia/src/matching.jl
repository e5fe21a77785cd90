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

"Every method that `table` has ever held, by family."
function methods_by_family(table::Core.MethodTable)
    families = IdDict{Any,Any}()
    Base.visit(table) do method
        method isa Method && push!(get!(() -> Method[], families, family(method.sig))::Vector{Method}, method)
    end
    return families
end

function matches(method::Method, @nospecialize(edge))
    called = edge isa MethodInstance ? edge.def : nothing
    (method === called || intersection(edge_signature(edge), method.sig) === Union{}) && return false
    return !(called isa Method && more_specific(called, method))
end

"The last world whose methods are accounted for: the dependent's code knew them, or the log lists them."
function last_seen_world(tables::Tables, dependent::MethodInstance)
    code = lost_code(tables, dependent)
    return code === nothing ? tables.recording.last_world : max(code.min_world, code.max_world)
end

"""
For each edge: whether its argument types are all concrete, the later methods that match it, and,
where the log gives no cause, the deleted ones that did (Julia does not log every deletion).
"""
function edges_json!(tables::Tables, calls::Calls)
    since, causeless = IdDict{Any,Any}(), IdDict{Any,Any}()
    for call in calls.broken
        since[call.edge] = min(get(since, call.edge, typemax(UInt))::UInt, last_seen_world(tables, call.dependent))
        call.cause === nothing && (causeless[call.edge] = nothing)
    end
    rows, by_table = Table(), IdDict{Any,Any}()
    for call in calls.broken
        row!(rows, call.edge) do
            signature, later, deleted = edge_signature(call.edge), Any[], Any[]
            table = method_table(signature)
            if table isa Core.MethodTable
                families = get!(() -> methods_by_family(table), by_table, table)::IdDict{Any,Any}
                world, look_for_deleted = since[call.edge]::UInt, haskey(causeless, call.edge)
                for method in get(families, family(signature), Method[])::Vector{Method}
                    is_later = world < method.primary_world <= tables.recording.last_world
                    (is_later || look_for_deleted) && matches(method, call.edge) || continue
                    is_later ? push!(later, method) : current_method(method) === nothing && push!(deleted, method)
                end
            end
            kind, value = reference!(tables, call.edge)
            json_array([json(string(kind)), json(value), json(signature isa DataType && Base.isdispatchtuple(signature)),
                        json(list_row!(tables, later)), json(list_row!(tables, deleted))])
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
