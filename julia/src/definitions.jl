# Where each cause is written.

function definitions_json!(draft::Draft, graph::Graph)
    tables, rows, lists, places = draft.tables, Table(), IdDict{Any,Any}(), Dict{Tuple{Symbol,Int32,Symbol},String}()
    for piece in graph.pieces, call in piece.broken
        haskey(lists, call.added) && continue
        lists[call.added] = nothing
        for method in call.added
            row!(rows, method) do
                place = get!(places, (method.file, method.line, method.name)) do
                    json(source_line!(draft.sources, method.file, Int(method.line))) * "," *
                        @guarded tables.gaps "ranges" "null" definition_range_json!(draft.parsed, method)::String
                end
                json_array([json(method_row!(tables, method)), place])
            end
        end
    end
    return json_array(rows.rows)
end
