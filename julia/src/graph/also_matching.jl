# Find what the log leaves out about an edge. Julia blames only the first method that hits loaded code, so this
# looks for the others.

function matches(rival::Rival, @nospecialize(edge))
    called = edge isa MethodInstance ? edge.def : nothing
    return !(called isa Method && (rival.method === called || more_specific(called, rival.method)))
end

"""
Return the last world whose methods are accounted for, because the dependent's code knew them or the log lists
them.
"""
function last_seen_world(tables::Tables, dependent::MethodInstance)
    code = invalidated_code(tables, dependent)
    return code === nothing ? tables.recording.last_world : max(code.min_world, code.max_world)
end

"""
Add a row for each edge, which says whether its argument types are all concrete and lists the later methods that
match it.

Where the log gives no cause, the row also lists the deleted methods that matched, since Julia does not log every
deletion.
"""
function edge_rows!(rows::Table, tables::Tables, index::MethodIndex, broken::Vector{BrokenCall})
    since, causeless = IdDict{Any,Any}(), IdDict{Any,Any}()
    for call in broken
        since[call.edge] =
            min(get(since, call.edge, typemax(UInt))::UInt, last_seen_world(tables, call.dependent))
        isempty(call.causes) && (causeless[call.edge] = nothing)
    end
    for call in broken
        row!(rows, call.edge) do
            signature, later, deleted = edge_signature(call.edge), Method[], Method[]
            world, look_for_deleted = since[call.edge]::UInt, haskey(causeless, call.edge)
            for rival in rivals!(index, signature)
                method = rival.method
                is_later = world < method.primary_world
                (is_later || look_for_deleted) && matches(rival, call.edge) || continue
                is_later ? push!(later, method) : current_method(method) === nothing && push!(deleted, method)
            end
            kind, value = reference!(tables, call.edge)
            json_array([json(string(kind)), json(value),
                json(signature isa DataType && Base.isdispatchtuple(signature)),
                json(list_row!(tables, later)), json(list_row!(tables, deleted))])
        end
    end
    return rows
end

"Add a row for each deleted or called method that is gone, with the method that is now in its place, if any."
function removed_rows!(rows::Table, tables::Tables, deleted::Vector{Method}, broken::Vector{BrokenCall})
    methods = copy(deleted)
    for call in broken
        edge = call.edge
        edge isa MethodInstance && edge.def isa Method && push!(methods, edge.def::Method)
    end
    for method in unique!(objectid, methods)
        current = current_method(method)
        current === method || row!(rows, method) do
            json_array([
                json(method_row!(tables, method)),
                json(current === nothing ? nothing : method_row!(tables, current))
            ])
        end
    end
    return rows
end
