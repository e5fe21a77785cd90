# Follow an abstract argument to its origin, up through the callers that pass it.

"The code in which a value becomes abstract, the reason there, and the statement of the call that uses the value."
struct Origin
    code::Inferred
    reason::Reason
    call::Int
end

# An abstract argument is followed this many callers deep, and this many callers are tried at each step.
const FARTHEST_ORIGIN, CALLERS_TRIED = 8, 3

"Only this many specializations of one call are followed to their origin. Those are the costliest."
const TRACES_PER_CALL = 2

"""
Follow an abstract argument up through the invalidated callers, to the code in which it becomes abstract.

The caller with the most invalidations is tried first. If the trail ends at yet another argument, the first
package on it is the place to act.
"""
function origin_in_callers(finder::SiteFinder, code::Inferred, reason::Reason)
    origin, in_package, visited = nothing, nothing, IdDict{Any,Any}(code.instance => nothing)
    for _ in 1:FARTHEST_ORIGIN
        reason.kind == "argument" || break
        found = nothing
        for _ in 1:CALLERS_TRIED
            caller = heaviest_caller(finder, code.instance, visited)
            caller === nothing && break
            visited[caller] = nothing
            outer = inferred!(finder, caller)
            outer === nothing || (found = passed_by(outer, code, reason.slot))
            found === nothing || break
        end
        found === nothing && break
        origin = found
        code, reason = found.code, found.reason
        packages = finder.tables.packages
        in_package === nothing && packages.list[package_of(packages, code.method.module)].kind == "package" &&
            (in_package = found)
    end
    reason.kind == "argument" && in_package !== nothing && return in_package
    return origin === nothing ? nothing : origins_of(finder, origin)[1]
end

function heaviest_caller(finder::SiteFinder, callee::MethodInstance, visited::IdDict{Any,Any})
    heaviest = nothing
    for caller in callers_of(finder.callers, callee)
        !haskey(visited, caller) && (heaviest === nothing || heavier(finder, caller, heaviest)) &&
            (heaviest = caller)
    end
    return heaviest
end

"Return where `outer` passes an abstract value to `inner` as argument `slot`, and why it is abstract there."
function passed_by(outer::Inferred, inner::Inferred, slot::Int)
    unexplained = nothing
    for call in calls_to(outer, inner.instance)
        last = inner.method.isva && slot == inner.method.nargs ? length(call.values) : slot
        for j in slot:min(last, length(call.values))
            is_abstract(call.types[j]) || continue
            reason = why_abstract(outer, call.values[j], call.statement)
            reason === nothing || return Origin(outer, reason, call.statement)
            passed = Reason("passed", shown_name(inner.method.name, inner.method), call.types[j], call.statement, 0)
            unexplained === nothing && (unexplained = Origin(outer, passed, call.statement))
        end
    end
    return unexplained
end

"Order two instances by how much is invalidated with each, and then by text, since the log's own order differs from run to run."
function heavier(finder::SiteFinder, a::MethodInstance, b::MethodInstance)
    weight!(finder.callers, a) == weight!(finder.callers, b) ||
        return weight!(finder.callers, a) > weight!(finder.callers, b)
    return call_text(a.specTypes) < call_text(b.specTypes)
end

"""
Return the line that makes a closure, by looking among its callers. Julia keeps no lines at all for some closures.
"""
function where_made(callers::Callers, closure::MethodInstance)
    method = closure.def::Method
    type = Base.unwrap_unionall(parameters(method.sig)[1])
    type isa DataType || return nothing
    is_type(@nospecialize(x)) =
        x isa GlobalRef ? x.name === type.name.name : x isa Expr && any(is_type, x.args)
    order, seen, at = MethodInstance[closure], IdDict{Any,Any}(closure => nothing, method => nothing), 0
    while (at += 1) <= length(order) < 2000
        for caller in callers_of(callers, order[at])
            haskey(seen, caller) || (seen[caller] = nothing; push!(order, caller))
        end
        outer = order[at].def
        (
            outer isa Method && outer.module === method.module && isdefined(outer, :source) &&
            !haskey(seen, outer)
        ) || continue
        seen[outer] = nothing
        source = Base.uncompressed_ir(outer)::Core.CodeInfo
        statement = findfirst(i -> is_type(source.code[i]), 1:length(source.code))
        statement === nothing && continue
        return outer.line == 0 ? where_made(callers, order[at]) :
               location(Inferred(order[at], outer, source, IdDict{Any,Any}()), statement)
    end
    return nothing
end
