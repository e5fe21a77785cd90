# Describe where each cause is written, and what it is for.

"This many of the methods that one line generates for a function are examined."
const EXAMINED = 24

"A list of causes that is longer than this is examined less closely."
const LONGEST_LIST = 64

function definitions_json!(draft::Draft, graph::Graph)
    tables, rows, lists = draft.tables, Table(), IdDict{Any,Any}()
    places, examined = Dict{Tuple{Symbol,Int32,Symbol},String}(), Dict{Tuple{Symbol,Int32,Symbol},Int}()
    for node in graph.nodes, call in node.broken
        haskey(lists, call.added) && continue
        lists[call.added] = nothing
        for method in call.added
            row!(rows, method) do
                key = (method.file, method.line, method.name)
                place = get!(places, key) do
                    json(source_line!(draft.sources, method.file, Int(method.line))) * "," *
                    @guarded tables.gaps "ranges" "null" definition_range_json!(draft.parsed, method)::String
                end
                examined[key] = get(examined, key, 0) + 1
                verdict =
                    examined[key] > EXAMINED ? "null" :
                    @guarded tables.gaps "standing" "null" purpose_json!(draft, method)
                listed = @guarded tables.gaps "ranges" "null" name_source_json!(draft.parsed, method)::String
                json_array([json(method_row!(tables, method)), place, verdict, listed])
            end
        end
    end
    return json_array(rows.rows)
end

methods_like(draft::Draft, method::Method) =
    get(families!(draft.index::MethodIndex, method.sig), family(method.sig), Method[])::Vector{Method}

name_source(draft::Draft, method::Method) =
    @guarded draft.tables.gaps "ranges" nothing name_source!(draft.parsed, method)

"""
Return the methods of the same function that the edit which deletes `method` would delete too.

Those are the methods that get their name from the same list or loop. If no such list is found, they are the ones on
the same line, or on the neighbouring lines if that line interpolates a value.
"""
function deleted_with(draft::Draft, method::Method)
    beside = Method[
        other for
        other in methods_like(draft, method) if other.name === method.name && other.file === method.file
    ]
    source = name_source(draft, method)
    source === nothing || return filter!(other -> name_source(draft, other) === source, beside)
    reach = occursin('$', something(source_line!(draft.sources, method.file, Int(method.line)), "")) ? 8 : 0
    return filter!(other -> abs(other.line - method.line) <= reach, beside)
end

function purpose_json!(draft::Draft, method::Method)
    word, detail, other = purpose(draft.index::MethodIndex, draft.tables.packages, method, deleted_with(draft, method))
    return json_array([
        json(word),
        json(detail),
        json(other === nothing ? nothing : method_row!(draft.tables, other))
    ])
end

"Return as JSON the causes that match an invalidated call only where an argument is `()` or its type is `Union{}`."
function overlaps_json!(tables::Tables, graph::Graph)
    rows, asked = String[], IdDict{Any,Any}()
    for node in graph.nodes,
        call in node.broken,
        method in (length(call.added) > LONGEST_LIST ? Method[] : call.added)

        methods = get(asked, call.edge, nothing)
        methods isa Vector{Method} || (methods = asked[call.edge] = Method[])
        among(method, methods) && continue
        push!(methods, method)
        at = meets_only_at(tables.packages, method, edge_signature(call.edge))::Union{Nothing,String}
        at === nothing && continue
        kind, value = reference!(tables, call.edge)
        push!(
            rows,
            json_array([json(string(kind)), json(value), json(method_row!(tables, method)), json(at)])
        )
    end
    return json_array(rows)
end
