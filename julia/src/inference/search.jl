# Search for call sites. This file decides which calls to look into, in what order, and for how long.

"The sites that have been found so far are written out after this many seconds."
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
Return the calls that the report's groups show, and those that a studied package could edit.

The latter are its invalidated calls, and its calls of other packages' invalidated code.
"""
function first_questions(draft::Draft, graph::Graph, studied::Vector{Bool})
    packages, questions = draft.tables.packages, Question[Question(call, true) for call in draft.logs.broken]
    others = Question[]
    for call in broken_calls(graph)
        shown = call.at_load && is_quick(draft.tables.recording)
        (shown || studied[home(packages, call.dependent)]) &&
            push!(shown ? questions : others, Question(call, shown))
    end
    for node in graph.nodes, callee in (studied[home(packages, node.instance)] ? node.callees : CodeNode[])
        home(packages, callee.instance) == home(packages, node.instance) ||
            push!(others, link_question(callee.instance, node.instance))
    end
    return append!(questions, others)
end

function add_verdicts!(draft::Draft, graph::Graph, callers::Callers)
    began = time()
    deadline = began + draft.request.site_seconds / 3
    # The call is dynamic, so that a package which invalidates the judge does not take the search with it.
    is_audit(draft.tables.packages) ||
        @guarded draft.tables.gaps "verdicts" nothing Base.invokelatest(judge_causes!, draft, graph, callers, deadline)
    return push!(draft.timings, "verdicts" => json(time() - began))
end

"Return the first questions in order, with the costliest first."
function ordered_questions(draft::Draft, graph::Graph, callers::Callers, studied::Vector{Bool})
    questions, packages = first_questions(draft, graph, studied), draft.tables.packages
    is_audit(packages) && filter!(question -> studied[home(packages, question.call.dependent)], questions)
    return questions[sortperm(Int[-weight!(callers, question.call.dependent) for question in questions])]
end

costs_code(finder::SiteFinder, call::BrokenCall) =
    weight!(finder.callers, call.dependent) > 1 || had_code(finder.tables, call.dependent)

"""
Return how many instances a call must invalidate for its abstract argument to be followed to its origin.

Following one infers many callers, so in a large recording only the costlier calls are followed.
"""
least_traced(callers::Callers, questions::Vector{Question}) =
    length(questions) > MOST_TRACED ? weight!(callers, questions[MOST_TRACED].call.dependent) : 0

is_traced(callers::Callers, question::Question, least::Int) =
    question.traced && weight!(callers, question.call.dependent) >= least

"""
Return a question for each caller in the same package, since an abstract argument is better stopped where the
package first passes it.
"""
function questions_for_callers(finder::SiteFinder, callee::MethodInstance)
    packages = finder.tables.packages
    return Question[
        link_question(callee, caller) for
        caller in callers_of(finder.callers, callee) if home(packages, caller) == home(packages, callee)
    ]
end

function search_row!(tables::Tables, call::BrokenCall, sites::Sites)
    kind, value = reference!(tables, call.edge)
    return json_array([json(string(kind)), json(value), json(instance_row!(tables, call.dependent)), sites.json])
end

"""
Infer ahead the instances that the `questions` need, whatever their answers are, since that can be done on two
threads. Those are a method's first specializations, and all of them if the first makes the call more than once.
"""
function infer_ahead!(finder::SiteFinder, questions::Vector{Question}, least::Int, deadline::Float64)
    # Half of the time is left for the answers.
    inferences, stop = finder.inferences, (time() + deadline) / 2
    firsts, others, by_key = MethodInstance[], BrokenCall[], Dict{Tuple{UInt,UInt},Vector{BrokenCall}}()
    for question in questions
        call = question.call
        costs_code(finder, call) && !haskey(finder.shared, method_key(call)) || continue
        alike = push!(get!(() -> BrokenCall[], by_key, method_key(call)), call)
        is_first = length(alike) <= enough_agreeing(is_traced(finder.callers, question, least))
        is_first ? push!(firsts, call.dependent) : push!(others, call)
    end
    infer_all!(inferences, firsts, stop)
    rest, is_shared = MethodInstance[], Dict{Tuple{UInt,UInt},Bool}()
    for call in others
        key = method_key(call)
        code = get(inferences.results, by_key[key][1].dependent, nothing)
        code === nothing || get!(() -> is_only_call(code, calls_to(code, call.edge)), is_shared, key) ||
            push!(rest, call.dependent)
    end
    return infer_all!(inferences, rest, stop)
end

"Add a row for each question, and write the capture now and then. Return whether there was time for all."
function answer!(
    rows::Vector{String},
    draft::Draft,
    finder::SiteFinder,
    questions::Vector{Question},
    studied::Vector{Bool},
    deadline::Float64
)
    least, prepared = least_traced(finder.callers, questions), 0
    tables, done, written = draft.tables, Set{Tuple{UInt,UInt}}(), time()
    for (i, question) in enumerate(questions)  # which grow on the way
        if i > prepared
            prepared = length(questions)
            @guarded tables.gaps "sites" nothing infer_ahead!(finder, questions[i:end], least, deadline)
        end
        call = question.call
        key = (objectid(call.edge), objectid(call.dependent))
        (key in done || !costs_code(finder, call)) && continue
        # One inference can take longer than all the time there is, and Python then ends the process.
        if time() > min(written + CHECKPOINT, deadline)
            draft.fields["searches"] = json_array(rows)
            write_draft(draft)
            (written = time()) < deadline || return false
        end
        push!(done, key)
        traced = is_traced(finder.callers, question, least)
        found = @guarded tables.gaps "sites" nothing sites!(finder, call, traced)
        found === nothing && continue
        push!(rows, search_row!(tables, call, found))
        if found.from_argument && studied[home(tables.packages, call.dependent)]
            append!(questions, questions_for_callers(finder, call.dependent))
        end
    end
    return true
end

"""
Have Julia interpret the code that inference runs.

It runs generators, and parts of the compiler, once each, and compiling those would take most of the time. A
package's submodules follow its setting, but Base's do not.
"""
function interpret_what_inference_runs(packages::Packages)
    foreach(mod -> interpret!(mod, true), keys(packages.by_module))
    for mod in Module[Base.Broadcast, Base.Iterators, Base.IteratorsMD, Base.MPFR, Base.SimdLoop]
        interpret!(mod, true)
    end
end

"Add the verdicts and the call sites to the capture. Return whether there was time for all."
function find_sites!(draft::Draft, graph::Graph)
    deadline, packages = time() + draft.request.site_seconds, draft.tables.packages
    is_disposable(draft.request) && interpret_what_inference_runs(packages)
    callers = Callers(draft.logs, graph)
    add_verdicts!(draft, graph, callers)  # first, since the search leaves code that is not optimized
    needs("sites")
    finder, studied = SiteFinder(draft, graph, callers), Bool[p.name in draft.studied for p in packages.list]
    questions, rows = ordered_questions(draft, graph, callers, studied), String[]
    try
        is_complete = answer!(rows, draft, finder, questions, studied, deadline)
        is_complete && finder.parsed !== nothing && @guarded draft.tables.gaps "sites" nothing begin
            draft.fields["abandoned_calls"] = abandoned_calls_json!(finder, graph, deadline)
        end
        return is_complete
    finally
        draft.fields["searches"] = json_array(rows)
        @guarded draft.tables.gaps "ranges" nothing draft.fields["excerpts"] = excerpts_json(draft.parsed::Parsed)
        is_disposable(draft.request) || withdraw!(finder.inferences.interpreters)
    end
end
