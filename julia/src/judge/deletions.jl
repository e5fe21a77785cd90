# What deleting a package's new methods would do to their calls. Nothing is deleted: each call is inferred with
# the method that has it, and with the one that would take it.

"`word` is \"same\", \"unknown\" or \"differs\". A `proven` one holds for any argument; another \"same\" for so many `calls`."
struct Verdict
    word::String
    evidence::String
    proven::Bool
    calls::Int
end
Verdict(word::String, evidence::String, proven::Bool = false) = Verdict(word, evidence, proven, 0)

"Of more methods than `MOST_METHODS`, a few are tried. That can show a difference, but not that there is none."
const CALLS_PER_METHOD, MOST_METHODS = 3, 24

"The subtypes that are tried for one abstract argument. The methods of one edit share them, but each gets two."
const MOST_SUBTYPES = 24

"Every instance that depends on one of these."
function all_callers(start::Vector{MethodInstance})
    found, pending = IdDict{Any,Any}(), copy(start)
    while !isempty(pending) && length(found) < 5000
        for caller in backedges_of(pop!(pending))
            haskey(found, caller) || (found[caller] = nothing; push!(pending, caller))
        end
    end
    return found
end

function reaches(instances::Vector{MethodInstance}, methods::Vector{Method})
    above = all_callers(MethodInstance[instance for method in methods for instance in specializations_of(method)])
    return any(instance -> haskey(above, instance), instances)
end

"A number for each statement. With `any_order`, code that does the same in another order has the same numbers."
function fingerprint(code::Vector{Any}, any_order::Bool)
    numbers = UInt[]
    function number(@nospecialize(x))::UInt
        x isa Core.SSAValue && return any_order ? numbers[x.id] : objectid(x)
        x isa Expr && return foldl((seed, i) -> hash(number(x.args[i]), seed), 1:length(x.args); init = objectid(x.head))
        x isa Core.ReturnNode && return isdefined(x, :val) ? hash(number(x.val), UInt(1)) : UInt(1)
        x isa Core.PiNode && return hash(number(x.val), objectid(x.typ))
        x isa Core.PhiNode && return foldl((seed, i) -> hash(isassigned(x.values, i) ? number(x.values[i]) : UInt(0), seed), 1:length(x.values); init = hash(x.edges))
        x isa QuoteNode && return objectid(x.value)
        return objectid(as_instance(resolved(x)))
    end
    foreach(i -> push!(numbers, number(code[i])), 1:length(code))
    return any_order ? sort!(numbers[Bool[code[i] !== nothing for i in 1:length(code)]]) : numbers
end

is_straight(code::Vector{Any}) = !any(i -> code[i] isa Core.GotoNode || code[i] isa Core.GotoIfNot || code[i] isa Core.PhiNode, 1:length(code))

"The value that some code returns without doing anything else, boxed; or `nothing`."
function only_constant(code::Vector{Any})
    last = code[end]
    (last isa Core.ReturnNode && isdefined(last, :val) && all(i -> code[i] === nothing, 1:(length(code) - 1))) || return nothing
    value = last.val
    return value isa Core.Argument || value isa Core.SSAValue ? nothing : Ref{Any}(value isa QuoteNode ? value.value : resolved(value))
end

function is_same_compiled(old::Compiled, new::Compiled)
    method, other = old.instance.def::Method, new.instance.def::Method
    (method.nargs == other.nargs && method.isva == other.isva) || only_constant(old.code) !== nothing || return false
    any_order = old.effect_free && new.effect_free && is_straight(old.code) && is_straight(new.code)
    return fingerprint(old.code, any_order) == fingerprint(new.code, any_order)
end

"Base writes `!=` and `>` for a `==` and a `<` that give a `Bool`. Whether `other` is such a fallback, and `old` gives something else."
function needs_bool(judge::Judge, old::Compiled, other::Method)
    items = parameters(old.instance.specTypes)
    (length(items) == 3 && isconcretetype(old.result) && old.result !== Bool && old.result !== Missing) || return false
    plain = Core.apply_type(Tuple, items[1], Int, Int)
    usual = subtype(plain, other.sig) ? compile(judge.interpreter, other, plain, judge.world) : nothing
    return usual !== nothing && usual.result === Bool
end

"""
A method that ignores its arguments may agree with another on every type that is tried, and not on the next.
So the two are compared for all that the signature of `method` allows.
"""
function ignores_more(judge::Judge, method::Method, other::Method)
    (Base.isdispatchtuple(method.sig) || !subtype(method.sig, other.sig)) && return nothing
    old, new = compile(judge.interpreter, method, method.sig, judge.world), compile(judge.interpreter, other, method.sig, judge.world)
    (old === nothing || new === nothing) && return nothing
    before, after, text = only_constant(old.code), only_constant(new.code), call_text(method.sig)
    before !== nothing && after === nothing && return Verdict("unknown", text * " would no longer be known to return " * value_text(before[]) * ".")
    (after === nothing || old.effect_free) && return nothing
    return new.result === Nothing ? Verdict("differs", text * " would do nothing.") : Verdict("unknown", text * " would always return " * value_text(after[]) * ".")
end

"The verdict for one concrete call, or `nothing` if that call does not work today."
function judge_call!(takers::Vector{MethodInstance}, judge::Judge, method::Method, others::Vector{Method}, @nospecialize(call))
    old = compile(judge.interpreter, method, call, judge.world)
    (old === nothing || old.result === Union{}) && return nothing
    text, other = call_text(call), taker(others, call)
    other === nothing && return Verdict("differs", text * " would throw a MethodError.")
    other === missing && return Verdict("differs", text * " would be ambiguous.")
    is_loaded_with(other.module, method.module) ||
        return Verdict("differs", text * " would need " * module_text(Base.moduleroot(other.module)) * ", which is not a dependency.")
    new = compile(judge.interpreter, other, call, judge.world)
    new === nothing && return nothing
    push!(takers, new.instance)
    haskey(all_callers([old.instance]), new.instance) && return Verdict("differs", text * " would call itself, and overflow the stack.")
    new.result === Union{} && return Verdict("differs", text * " would always throw.")
    before, after = only_constant(old.code), only_constant(new.code)
    is_same_compiled(old, new) &&
        return something(after === nothing ? nothing : ignores_more(judge, method, other), Verdict("same", text * " compiles to the same code."))
    before !== nothing && after !== nothing &&
        return Verdict("differs", text * " would return " * value_text(after[]) * ", and not " * value_text(before[]) * ".")
    intersection(old.result, new.result) === Union{} &&
        return Verdict("differs", text * " would return type " * type_text(new.result) * ", and not " * type_text(old.result) * ".")
    after !== nothing && old.result === Nothing && !old.effect_free && return Verdict("differs", text * " would do nothing.")
    needs_bool(judge, old, other) && return Verdict("differs", text * " returns type " * type_text(old.result) * ", and the fallback is written for a Bool.")
    agreed = old.harmless && new.harmless && (isbitstype(old.result) || Base.isType(old.result)) ? compare_values(judge, method, other, call) : 0
    agreed isa String && return Verdict("differs", agreed)
    agreed > 0 && return Verdict("same", text * " gives the same results on " * string(agreed) * " sets of values.")
    kept = same_type(old.result, new.result) ? " still infers as " * type_text(old.result) :
        " would infer as " * type_text(new.result) * ", and not " * type_text(old.result)
    return Verdict("unknown", text * kept * ".")
end

gravity(verdict::Verdict) = verdict.word == "differs" ? 3 : verdict.word == "unknown" ? 2 : verdict.proven ? 0 : 1

"Whether a method calls `new`, as only one inside a `struct` can. Lowering does so too, for closures, whose names have a #."
function is_inner_constructor(method::Method)
    code = lowered(method)
    function is_closure(@nospecialize(x))::Bool
        x isa Core.SSAValue && return is_closure(code[x.id])
        x isa Expr && return x.head === :call && length(x.args) > 1 && is_closure(x.args[2])
        return x isa GlobalRef && startswith(String(x.name), '#')
    end
    return any(1:length(code)) do i
        made = code[i] isa Expr && (code[i]::Expr).head === :(=) ? (code[i]::Expr).args[2] : code[i]
        made isa Expr && (made.head === :new || made.head === :splatnew) && !is_closure(made.args[1])
    end
end

examples_for!(judge::Judge, method::Method) = get!(() -> Examples(Base.moduleroot(method.module)), judge.examples, Base.moduleroot(method.module))

"The verdict on deleting `gone`, the methods that one piece of source defines for a function. The gravest call decides."
function judge_deletion!(judge::Judge, causes::Vector{Method}, gone::Vector{Method})
    worst, takers, judged, untried = nothing, MethodInstance[], Method[], Method[]
    examples = examples_for!(judge, causes[1])
    tried = joined(causes, gone)
    any(is_inner_constructor, tried) && return Verdict("differs", "It is an inner constructor, so its type would be made in another way.")
    for method in tried[1:(length(tried) > MOST_METHODS ? 2 : end)]
        others = remaining(judge.index, method, gone)
        fallback = taker(others, method.sig)
        found = Verdict[]
        if fallback isa Method && is_repeated(others, method, fallback) && is_loaded_with(fallback.module, method.module)
            push!(found, Verdict("same", "The fallback has the same code, and takes all of its calls.", true))
        else
            calls = calls_to_try!(examples, others, gone, method, fallback isa Method ? fallback : nothing, max(CALLS_PER_METHOD + 1 - length(tried), 1))
            for i in 1:length(calls)
                verdict = judge_call!(takers, judge, method, others, calls[i])
                verdict === nothing || push!(found, verdict)
                verdict !== nothing && verdict.word == "differs" && return verdict
            end
        end
        push!(isempty(found) ? untried : judged, method)
        for verdict in found
            (worst === nothing || gravity(verdict) > gravity(worst)) && (worst = verdict)
        end
    end
    # A method that one line of a loop defines is spoken for by the others of that line.
    if any(method -> !any(other -> other.line == method.line, judged), untried) && (worst === nothing || worst.word == "same")
        worst = Verdict("unknown", "No concrete call was found to try.")
    elseif !isempty(untried)
        worst = Verdict((worst::Verdict).word, worst.evidence)
    end
    for (methods, instances) in judge.offered
        reaches(instances, gone) && reaches(takers, methods) &&
            return Verdict("differs", "Without it and " * String(methods[1].name) * ", their fallbacks would call each other.")
    end
    push!(judge.offered, gone => takers)
    (worst::Verdict).word == "same" || return worst::Verdict
    length(tried) > MOST_METHODS && return Verdict("unknown", "Only 2 of the " * string(length(tried)) * " methods were tried.")
    # What was inferred through one of them would not stay so.
    reaches(takers, gone) && return Verdict("unknown", "The fallback calls one of these methods.")
    return (worst::Verdict).proven ? worst::Verdict : judge_whole_signatures!(judge, examples, tried, gone, worst::Verdict)
end

"A method's calls can go to several methods once it is gone. So a `sample` that agrees is not yet a verdict."
function judge_whole_signatures!(judge::Judge, examples::Examples, tried::Vector{Method}, gone::Vector{Method}, sample::Verdict)
    agreed, doubt, evidence = 0, nothing, sample.evidence
    for method in tried
        others = remaining(judge.index, method, gone)
        calls, unmet = covering_calls!(examples, others, gone, method, max(MOST_SUBTYPES ÷ length(tried), 2))
        for i in 1:length(calls)
            verdict = judge_call!(MethodInstance[], judge, method, others, calls[i])
            verdict === nothing && continue
            verdict.word == "differs" && return verdict
            verdict.word == "same" ? (agreed += 1) : doubt === nothing && (doubt = verdict)
        end
        fallback = taker(others, method.sig)
        slower = fallback isa Method && evidence == sample.evidence ? why_slower(method, fallback) : nothing
        slower === nothing || (evidence = "The fallback " * slower * " and may be slower, though " * evidence)
        doubt === nothing || continue
        if !isempty(unmet)
            doubt = Verdict("unknown", "Some calls of " * call_text(method.sig) * " would go to " * call_text(unmet[1].sig) * ", and none was found to try.")
        elseif fallback === nothing && !subtype(method.sig, Core.apply_type(Union, Any[other.sig for other in others]...))
            doubt = Verdict("unknown", "Some calls of " * call_text(method.sig) * " may be left with no method.")
        end
    end
    return something(doubt, Verdict("same", evidence, false, agreed))
end

"The method to which Julia would send a call of `method` without the `gone` ones, or `nothing`."
function first_taker(judge::Judge, method::Method, gone::Vector{Method})
    length(gone) > MOST_METHODS && return nothing
    others = remaining(judge.index, method, gone)
    calls = example_calls!(examples_for!(judge, method), method.sig, method, vcat(others, gone), 1)
    return isempty(calls) ? nothing : coalesce(taker(others, calls[1]), nothing)
end

"The causes by line and function: those of the packages under study first, and then by how much they invalidate."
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
        permute!(methods, sortperm(String[is_long ? runtime_text(method.sig) : call_text(method.sig) for method in methods]))
    end
    is_studied(method::Method) = packages.list[package_of(packages, method.module)].name in draft.studied
    found = found[sortperm(String[String(methods[1].file) * string(methods[1].line; pad = 9) * String(methods[1].name) for methods in found])]
    found = found[sortperm(Int[-maximum(method -> weights[method], methods) - 10^6 * is_studied(methods[1]) for methods in found])]
    return found, count(methods -> is_studied(methods[1]), found)
end

"So many places of other packages are judged too, for the report to name a dependency's edit."
const OTHERS_JUDGED = 6

"The capture's `verdicts`, as far as `deadline` allows."
function verdicts_json!(draft::Draft, graph::Graph, callers::Callers, deadline::Float64)
    needs("judge")
    world, rows, done = Base.get_world_counter(), String[], IdDict{Method,Verdict}()
    judge = Judge(draft.index, Core.Compiler.NativeInterpreter(world), world, IdDict{Module,Examples}(), Pair{Vector{Method},Vector{MethodInstance}}[])
    places, studied = places_to_judge(draft, graph, callers)
    for causes in places[1:min(end, studied + OTHERS_JUDGED)]
        time() < deadline || break
        method = causes[1]
        current_method(method) === method || continue
        verdict, gone = get(done, method, nothing), fellows(draft, method)
        if verdict === nothing
            length(joined(gone, causes)) == length(gone) || continue
            verdict = @guarded draft.tables.gaps "verdicts" nothing judge_deletion!(judge, causes, gone)
            verdict === nothing && continue
            foreach(fellow -> done[fellow] = verdict, gone)
        end
        takers = String[(other = first_taker(judge, cause, gone); other === nothing ? "null" : json(method_row!(draft.tables, other))) for cause in causes]
        push!(rows, json_array([json(Int[method_row!(draft.tables, cause) for cause in causes]), json(verdict.word), json(verdict.evidence),
                                json(verdict.proven), json(verdict.calls), json_array(takers)]))
    end
    return json_array(rows)
end
