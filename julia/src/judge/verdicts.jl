# Choose which causes are judged and in what order, and write the capture's rows for them.

"This many places in other packages are judged too, so that the report can name a dependency's edit."
const OTHERS_JUDGED = 6

"""
For each second of `--sites`, trying one definition on further subtypes may infer this many `CodeInstance`s. A
count gives the same verdict on every machine, which a time would not.
"""
const INFERRED_PER_SECOND = 10

"""
Return the causes in lists, by line and function.

Those of the studied packages come first, and of those the ones that could save most.
"""
function places_to_judge(draft::Draft, weights::IdDict{Method,Float64})
    places = Dict{Tuple{Symbol,Int32,Symbol},Vector{Method}}()
    for method in keys(weights)
        push!(get!(() -> Method[], places, (method.file, method.line, method.name)), method)
    end
    found, packages = collect(values(places)), draft.tables.packages
    # The first methods are the ones tried, so their order must not depend on where they lie in memory.
    for methods in found
        is_long = length(methods) > LONGEST_LIST
        permute!(methods, sortperm(String[is_long ? runtime_text(method.sig) : call_text(method.sig) for method in methods]))
    end
    found = found[sortperm(String[
        String(methods[1].file) * string(methods[1].line; pad = 9) * String(methods[1].name) for methods in found
    ])]
    found = found[sortperm(Int[-round(Int, 100 * maximum(method -> weights[method], methods)) for methods in found])]
    is_mine(methods::Vector{Method}) = packages.list[package_of(packages, methods[1].module)].name in draft.studied
    return vcat(filter(is_mine, found), first(filter(!is_mine, found), OTHERS_JUDGED))
end

"The verdict on some methods that go together. `catch_all` is the one for whose sake the others are there."
struct Judgement
    verdict::Verdict
    gone::Vector{Method}
    derived_through::Union{Nothing,String}
    catch_all::Union{Nothing,Method}
end

function Judgement(judge::Judge, draft::Draft, causes::Vector{Method}, gone::Vector{Method}, catch_all::Union{Nothing,Method})
    verdict = judge_deletion!(judge, causes, gone)
    through = verdict.word == "unknown" ? derived_through(judge, draft.tables.packages, gone) : nothing
    return Judgement(verdict, gone, through, catch_all)
end

"Judge a catch-all together with its companions, if it has any. `done` receives the judgement for each of them."
function judge_catch_all!(done::IdDict{Method,Judgement}, judge::Judge, draft::Draft, method::Method, weights::IdDict{Method,Float64})
    others = companions(judge, draft, method, weights)
    filter!(other -> !haskey(done, other) && length(deleted_with(draft, other)) == 1, others)
    isempty(others) && return nothing
    gone = vcat(others, method)
    together = Judgement(judge, draft, gone, gone, method)
    # A catch-all that is narrowed, and not deleted, still lets its companions go.
    without = together.verdict.word == "differs" ?
        Judgement(judge_samples!(MethodInstance[], judge, examples_for!(judge, method), others, gone), gone, nothing, method) :
        together
    foreach(other -> done[other] = without, others)
    return done[method] = together
end

"Return as JSON the row for the `causes` of one line. Return `nothing` if no one edit would delete them all."
function verdict_json!(done::IdDict{Method,Judgement}, judge::Judge, draft::Draft, graph::Graph, causes::Vector{Method},
    weights::IdDict{Method,Float64})
    method, tables = causes[1], draft.tables
    # A special case is judged with its catch-all, whichever of the two could save more.
    for other in (length(causes) == 1 ? methods_like(draft, method) : Method[])
        other.module === method.module && haskey(weights, other) && !haskey(done, other) && subtype(method.sig, other.sig) &&
            length(deleted_with(draft, other)) == 1 && judge_catch_all!(done, judge, draft, other, weights)
    end
    if !haskey(done, method)
        gone = deleted_with(draft, method)
        length(joined(gone, causes)) == length(gone) || return nothing
        judgement = Judgement(judge, draft, causes, gone, nothing)
        foreach(fellow -> done[fellow] = judgement, gone)
    end
    found = done[method]
    row(other::Union{Nothing,Method}) = json(other === nothing ? nothing : method_row!(tables, other))
    return json_array([
        json_array(String[row(cause) for cause in causes]), json(found.verdict.word), json(found.verdict.evidence),
        json(found.verdict.proven), json(found.verdict.calls),
        json_array(String[row(first_fallback(judge, cause, found.gone)) for cause in causes]),
        json(found.derived_through), json(found.verdict.contradicts), row(found.catch_all),
        length(causes) == 1 ? narrowed_method_json!(judge, draft, graph, method) : "null"])
end

"""
Add the capture's `verdicts`, as far as the `deadline` allows, and a method of each line that is left `unjudged`.
"""
function judge_causes!(draft::Draft, graph::Graph, callers::Callers, deadline::Float64)
    needs("judge")
    world, rows, done = Base.get_world_counter(), String[], IdDict{Method,Judgement}()
    judge = Judge(
        draft.index::MethodIndex,
        draft.parsed::Parsed,
        Core.Compiler.NativeInterpreter(world),
        world,
        IdDict{Module,Examples}(),
        Any[],
        INFERRED_PER_SECOND * draft.request.site_seconds,
        Pair{Vector{Method},Vector{MethodInstance}}[]
    )
    weights, unjudged = cause_weights(graph, instance -> weight!(callers, instance)), Int[]
    for causes in places_to_judge(draft, weights)
        current_method(causes[1]) === causes[1] || continue
        time() < deadline || (push!(unjudged, method_row!(draft.tables, causes[1])); continue)
        row = try
            verdict_json!(done, judge, draft, graph, causes, weights)
        catch problem
            problem isa InterruptException && rethrow()
            json_array([json(Int[method_row!(draft.tables, cause) for cause in causes]), json("unknown"),
                json("Julia could not judge it. " * error_type(problem)), json(false)])
        end
        row === nothing || push!(rows, row)
    end
    draft.fields["verdicts"], draft.fields["unjudged"] = json_array(rows), json(unjudged)
    return nothing
end
