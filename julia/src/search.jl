# The search for call sites: which calls to look into, in what order, and for how long.

"How often the sites found so far are written out, in seconds."
const CHECKPOINT = 0.5

"The calls that the report's groups show."
function wanted_calls(draft::Draft, graph::Graph)
    calls = copy(draft.logs.broken)
    for call in broken_calls(graph)
        call.at_load && is_quick(draft.tables.recording) && push!(calls, call)
    end
    return calls
end

"Search the costliest first, and add the sites to the capture as they are found. Gives whether there was time for all."
function find_sites!(draft::Draft, graph::Graph)
    deadline, tables = time() + draft.request.site_seconds, draft.tables
    finder = SiteFinder(draft, graph, Callers(draft.logs, graph))
    calls, rows, done = wanted_calls(draft, graph), String[], Set{Tuple{UInt,UInt}}()
    written = time()
    try
        for i in sortperm(Int[-weight!(finder.callers, call.dependent) for call in calls])
            call = calls[i]
            key = (objectid(call.edge), objectid(call.dependent))
            (key in done || weight!(finder.callers, call.dependent) == 1 && !had_code(tables, call.dependent)) && continue
            time() < deadline || return false
            # One inference can take longer than all the time there is, and Python then ends the process.
            if time() > written + CHECKPOINT
                draft.fields["searches"] = json_array(rows)
                write_draft(draft)
                written = time()
            end
            push!(done, key)
            @guarded tables.gaps "sites" nothing push!(rows, search_json(finder, call))
        end
        return true
    finally
        draft.fields["searches"] = json_array(rows)
    end
end
