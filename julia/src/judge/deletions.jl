# Judge what deleting a package's new methods would do to their calls. Nothing is deleted: each call is inferred
# with the method that has it, and with the one that would take it.

# Where there are more methods than `MOST_METHODS`, only a few are tried. That can show a difference, but not that
# there is none.
const CALLS_PER_METHOD, MOST_METHODS = 3, 24

"""
How many subtypes are tried for one abstract argument. The methods of one edit share this number, but each gets at
least two.
"""
const MOST_SUBTYPES = 24

gravity(verdict::Verdict) =
    verdict.word == "differs" ? 3 : verdict.word == "unknown" ? 2 : verdict.proven ? 0 : 1

examples_for!(judge::Judge, method::Method) =
    get!(() -> Examples(Base.moduleroot(method.module), judge.loaded_types), judge.examples, Base.moduleroot(method.module))

"""
Return the verdicts on a few calls of one method, up to the first that differs. The code that would run instead is
added to `fallbacks`.
"""
function judge_sample!(
    fallbacks::Vector{MethodInstance},
    judge::Judge,
    examples::Examples,
    method::Method,
    gone::Vector{Method},
    most::Int
)
    others = remaining(judge.index, method, gone)
    fallback = coalesce(dispatch_target(others, method.sig), nothing)
    if fallback !== nothing && is_repeated(judge.parsed, others, method, fallback)
        return Verdict[Verdict("same", "The fallback has the same code, and takes all of its calls.", true)]
    end
    found, calls = Verdict[], calls_to_try!(examples, others, gone, method, fallback, most)
    for i in 1:length(calls)
        verdict = judge_call!(fallbacks, judge, method, others, calls[i])
        verdict === nothing && continue
        push!(found, verdict)
        verdict.word == "differs" && break
    end
    return found
end

"Return the gravest verdict on the sample calls of the `tried` methods."
function judge_samples!(
    fallbacks::Vector{MethodInstance},
    judge::Judge,
    examples::Examples,
    tried::Vector{Method},
    gone::Vector{Method}
)::Verdict
    worst, judged, untried, working = nothing, Method[], Method[], 0
    for method in tried[1:(length(tried) > MOST_METHODS ? 2 : end)]
        found =
            judge_sample!(fallbacks, judge, examples, method, gone, max(CALLS_PER_METHOD + 1 - length(tried), 1))
        push!(isempty(found) ? untried : judged, method)
        for verdict in found
            verdict.word == "differs" && return Verdict("differs", verdict.evidence, false, working, verdict.contradicts)
            working += 1
            (worst === nothing || gravity(verdict) > gravity(worst)) && (worst = verdict)
        end
    end
    isempty(untried) && return worst::Verdict
    # If a method has no call to try, the others that the same line of a loop defines stand for it, though that is
    # no proof.
    is_spoken_for = all(method -> any(other -> other.line == method.line, judged), untried)
    if worst === nothing || worst.word == "same" && !is_spoken_for
        return Verdict("unknown", "No concrete call was found to try.")
    end
    return Verdict(worst.word, worst.evidence)
end

"""
Return the verdict on deleting `gone`, which are the methods that one place in the source defines for a function.
The gravest call decides.
"""
function judge_deletion!(judge::Judge, causes::Vector{Method}, gone::Vector{Method})
    tried, fallbacks, examples = joined(causes, gone), MethodInstance[], examples_for!(judge, causes[1])
    any(is_inner_constructor, tried) &&
        return Verdict("differs", "It is an inner constructor, so its type would be made in another way.")
    sample = judge_samples!(fallbacks, judge, examples, tried, gone)
    take_compiled!(judge.interpreter)  # which also frees the code
    sample.word == "differs" && return sample
    for (methods, instances) in judge.offered
        reaches(instances, gone) && reaches(fallbacks, methods) &&
            return Verdict(
                "differs",
                "Without it and " * shown_name(methods[1].name, methods[1]) * ", their fallbacks would call each other."
            )
    end
    push!(judge.offered, gone => fallbacks)
    sample.word == "same" || return sample
    length(tried) > MOST_METHODS &&
        return Verdict("unknown", "Only 2 of the " * string(length(tried)) * " methods were tried.")
    # What was inferred through one of the methods would no longer hold once they are gone.
    reaches(fallbacks, gone) && return Verdict("unknown", "The fallback calls one of these methods.")
    return sample.proven ? sample : judge_whole_signatures!(judge, examples, tried, gone, sample)
end

"""
Judge the calls of all the types that the methods' signatures allow.

A method's calls can go to several methods once it is gone. So a `sample` that agrees is not yet a verdict.
"""
function judge_whole_signatures!(
    judge::Judge,
    examples::Examples,
    tried::Vector{Method},
    gone::Vector{Method},
    sample::Verdict
)
    agreed, doubt, evidence, inferred = 0, nothing, sample.evidence, 0
    for method in tried
        others = remaining(judge.index, method, gone)
        calls, unmet = covering_calls!(examples, others, gone, method, max(MOST_SUBTYPES ÷ length(tried), 2))
        for i in 1:length(calls)
            inferred > judge.most_inferred && return Verdict(
                "unknown",
                "Its calls take long to compile, so not all kinds were tried. A longer --sites tries more."
            )
            verdict = judge_call!(MethodInstance[], judge, method, others, calls[i])
            inferred += take_compiled!(judge.interpreter)
            verdict === nothing && continue
            # The sample has agreed already.
            verdict.word == "differs" && return Verdict("differs", verdict.evidence, false, max(agreed, 1))
            verdict.word == "same" ? (agreed += 1) : doubt === nothing && (doubt = verdict)
        end
        fallback = dispatch_target(others, method.sig)
        slower = fallback isa Method && evidence == sample.evidence ? why_slower(method, fallback) : nothing
        slower === nothing || (evidence = "The fallback " * slower * " and may be slower, though " * evidence)
        doubt === nothing || continue
        if !isempty(unmet)
            doubt = Verdict(
                "unknown",
                "Some calls of " * call_text(method.sig) * " would go to " * call_text(unmet[1].sig) *
                ", and none was found to try."
            )
        elseif fallback === nothing &&
               !subtype(method.sig, Core.apply_type(Union, Any[other.sig for other in others]...))
            doubt =
                Verdict("unknown", "Some calls of " * call_text(method.sig) * " may be left with no method.")
        end
    end
    return something(doubt, Verdict("same", evidence, false, agreed))
end

"Return the method to which Julia would send a call of `method` without the `gone` ones, or `nothing`."
function first_fallback(judge::Judge, method::Method, gone::Vector{Method})
    length(gone) > MOST_METHODS && return nothing
    others = remaining(judge.index, method, gone)
    calls = example_calls!(examples_for!(judge, method), method.sig, method, vcat(others, gone), 1)
    return isempty(calls) ? nothing : coalesce(dispatch_target(others, calls[1]), nothing)
end
