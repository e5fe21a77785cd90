# Which causes are judged, in what order, and the capture's rows for them.

"""
The causes by line and function: those of the packages under study first, and then by how much they
invalidate.
"""
function places_to_judge(draft::Draft, graph::Graph, callers::Callers)
    weights, lists = IdDict{Method,Int}(), IdDict{Any,Int}()
    for piece in graph.pieces, call in piece.broken
        lists[call.added] = max(get(lists, call.added, 0), weight!(callers, piece.instance))
    end
    for (list, weight) in lists, method in list::Vector{Method}
        weights[method] = max(get(weights, method, 0), weight)
    end
    places = Dict{Tuple{Symbol,Int32,Symbol},Vector{Method}}()
    for method in keys(weights)
        push!(get!(() -> Method[], places, (method.file, method.line, method.name)), method)
    end
    found, packages = collect(values(places)), draft.tables.packages
    # The first methods are the ones tried, so their order must not depend on where they lie in memory.
    for methods in found
        is_long = length(methods) > LONGEST_LIST
        permute!(
            methods,
            sortperm(
                String[is_long ? runtime_text(method.sig) : call_text(method.sig) for method in methods]
            )
        )
    end
    is_studied(method::Method) = packages.list[package_of(packages, method.module)].name in draft.studied
    found = found[sortperm(
        String[
            String(methods[1].file) * string(methods[1].line; pad = 9) * String(methods[1].name) for
            methods in found
        ]
    )]
    found = found[sortperm(
        Int[
            -maximum(method -> weights[method], methods) - 10^6 * is_studied(methods[1]) for methods in found
        ]
    )]
    return found, count(methods -> is_studied(methods[1]), found)
end

"So many places of other packages are judged too, for the report to name a dependency's edit."
const OTHERS_JUDGED = 6

"The capture's `verdicts`, as far as `deadline` allows."
function verdicts_json!(draft::Draft, graph::Graph, callers::Callers, deadline::Float64)
    needs("judge")
    world, rows, done = Base.get_world_counter(), String[], IdDict{Method,Verdict}()
    judge = Judge(
        draft.index::MethodIndex,
        draft.parsed::Parsed,
        Core.Compiler.NativeInterpreter(world),
        world,
        IdDict{Module,Examples}(),
        Pair{Vector{Method},Vector{MethodInstance}}[]
    )
    places, studied = places_to_judge(draft, graph, callers)
    for causes in places[1:min(end, studied + OTHERS_JUDGED)]
        time() < deadline || break
        method = causes[1]
        current_method(method) === method || continue
        verdict, gone = get(done, method, nothing), fellows(draft, method)
        if verdict === nothing
            length(joined(gone, causes)) == length(gone) || continue
            verdict = @guarded draft.tables.gaps "verdicts" nothing judge_deletion!(judge, causes, gone)::Verdict
            verdict === nothing && continue
            for fellow in gone
                done[fellow] = verdict
            end
        end
        takers = String[
            (
                other = first_taker(judge, cause, gone);
                other === nothing ? "null" : json(method_row!(draft.tables, other))
            ) for cause in causes
        ]
        push!(
            rows,
            json_array([json(Int[method_row!(draft.tables, cause) for cause in causes]), json(verdict.word),
                json(verdict.evidence),
                json(verdict.proven), json(verdict.calls), json_array(takers)])
        )
    end
    return json_array(rows)
end
