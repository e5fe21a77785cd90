# The search for call sites: which calls to look into, in what order, and for how long.

"How often the sites found so far are written out, in seconds."
const CHECKPOINT = 1.0

const MOST_TRACED = 300

"A call to look into. If the report's groups show it, an abstract argument is `traced` to its origin."
struct Question
    call::BrokenCall
    traced::Bool
end

home(packages::Packages, instance::MethodInstance) =
    instance.def isa Method ? package_of(packages, (instance.def::Method).module) : BASE

link_question(callee::MethodInstance, caller::MethodInstance) =
    Question(BrokenCall(callee, caller, Method[], false, false), false)

"""
The calls that the report's groups show, and those at which a package under study could cut itself
loose: its broken calls, and its calls of invalidated code that is another's.
"""
function first_questions(draft::Draft, graph::Graph, studied::Vector{Bool})
    packages, questions = draft.tables.packages, Question[Question(call, true) for call in draft.logs.broken]
    others = Question[]
    for call in broken_calls(graph)
        shown = call.at_load && is_quick(draft.tables.recording)
        (shown || studied[home(packages, call.dependent)]) &&
            push!(shown ? questions : others, Question(call, shown))
    end
    for piece in graph.pieces, callee in (studied[home(packages, piece.instance)] ? piece.callees : Piece[])
        home(packages, callee.instance) == home(packages, piece.instance) ||
            push!(others, link_question(callee.instance, piece.instance))
    end
    return append!(questions, others)
end

"""
Search the costliest first, and add the sites to the capture as they are found. Gives whether there was time
for all.
"""
function find_sites!(draft::Draft, graph::Graph)
    deadline, tables = time() + draft.request.site_seconds, draft.tables
    # Inference runs generators, and parts of the compiler, once each: compiling those would take most of the
    # time.
    is_disposable(draft.request) && foreach(mod -> interpret!(mod, true), keys(tables.packages.by_module))
    callers, began = Callers(draft.logs, graph), time()
    # First, since the search leaves code in Julia's cache that is not optimized. The call is dynamic, so that
    # a package which invalidates the judge does not take the rest of the recorder with it.
    is_audit(tables.packages) || @guarded tables.gaps "verdicts" nothing draft.fields["verdicts"] =
        Base.invokelatest(
            verdicts_json!,
            draft,
            graph,
            callers,
            began + draft.request.site_seconds / 3
        )::String
    push!(draft.timings, "verdicts" => json(time() - began))
    needs("sites")
    finder, studied = SiteFinder(draft, graph, callers),
    Bool[package.name in draft.studied for package in tables.packages.list]
    questions = first_questions(draft, graph, studied)
    is_audit(tables.packages) &&
        filter!(question -> studied[home(tables.packages, question.call.dependent)], questions)
    questions =
        questions[sortperm(Int[-weight!(finder.callers, question.call.dependent) for question in questions])]
    # Tracing infers many callers for one answer, so in a large recording only the costlier calls get it.
    least_traced =
        length(questions) > MOST_TRACED ? weight!(finder.callers, questions[MOST_TRACED].call.dependent) : 0
    rows, done, written, at = String[], Set{Tuple{UInt,UInt}}(), time(), 0
    try
        while (at += 1) <= length(questions)
            call = questions[at].call
            key, weight =
                (objectid(call.edge), objectid(call.dependent)), weight!(finder.callers, call.dependent)
            (key in done || weight == 1 && !had_code(tables, call.dependent)) && continue
            time() < deadline || return false
            # One inference can take longer than all the time there is, and Python then ends the process.
            if time() > written + CHECKPOINT
                draft.fields["searches"] = json_array(rows)
                write_draft(draft)
                written = time()
            end
            push!(done, key)
            found = @guarded tables.gaps "sites" nothing sites!(
                finder,
                call,
                questions[at].traced && weight >= least_traced
            )
            found === nothing && continue
            kind, value = reference!(tables, call.edge)
            push!(
                rows,
                json_array([
                    json(string(kind)),
                    json(value),
                    json(instance_row!(tables, call.dependent)),
                    found.json
                ])
            )
            # An abstract argument is better stopped where the package first passes it.
            package = home(tables.packages, call.dependent)
            for caller in (
                found.from_argument && studied[package] ? callers_of(finder.callers, call.dependent) :
                MethodInstance[]
            )
                home(tables.packages, caller) == package &&
                    push!(questions, link_question(call.dependent, caller))
            end
        end
        return true
    finally
        draft.fields["searches"] = json_array(rows)
        is_disposable(draft.request) || withdraw!(finder.interpreters)
    end
end
