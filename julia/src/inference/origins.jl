# Following an abstract value to its origin: up into the callers that pass it, down into the methods that return
# it, and to the declaration of the field or the global that holds it.

"The code in which a value loses its type, the reason there, and the statement of the call that uses the value."
struct Origin
    code::Inferred
    reason::Reason
    call::Int
end

# How many callers deep to follow an abstract argument, and how many to try at each step.
const FARTHEST_ORIGIN, CALLERS_TRIED = 8, 3

"Only the costliest specializations of one call are followed to their origin."
const TRACES_PER_CALL = 2

"""
Follow a value that came in as an abstract argument up through the invalidated callers, the heaviest
first, to the code that lost its type. If the trail ends at yet another argument, the first package on it
is the place to act.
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
    return origin === nothing ? nothing : origin_of(finder, origin)
end

"Follow a value down into the package's own methods that return it, and a container to where it is made."
function origin_of(finder::SiteFinder, origin::Origin)
    for _ in 1:FARTHEST_ORIGIN
        inner = origin.reason.kind == "return" ? returned_by!(finder, origin) : nothing
        inner === nothing ? break : (origin = inner)
    end
    is_collection = origin.reason.kind == "container" || origin.reason.kind == "keywords"
    return is_collection && origin.reason.holder !== nothing ? collection_origin(finder, origin) : origin
end

"Why the callee at the origin returns an abstract value, or `nothing`."
function returned_by!(finder::SiteFinder, origin::Origin)
    code = callee_code!(finder, origin.code, call_at(origin.code, origin.reason.statement)::InferredCall)
    for i in (code === nothing ? Int[] : returns(code))
        value = (code.source.code[i]::Core.ReturnNode).val
        reason = is_resolved(type_of(code, value)) ? nothing : why_abstract(code, value, i)
        # A type that the callee hides on purpose can be asserted only by its caller.
        reason === nothing || reason.statement == 0 || reason.kind == "barrier" || return Origin(code, reason, i)
    end
    return nothing
end

"The statements that return a value."
returns(code::Inferred) = filter(1:length(code.source.code)) do i
    statement = code.source.code[i]
    statement isa Core.ReturnNode && isdefined(statement, :val) && type_of(code, statement.val) !== Union{}
end

"""
The inferred code of a call's method, if that is the caller's own package's; or `nothing`. It is inferred with the names
that the call gives it, so that a `getproperty` takes only the branch for its property.
"""
function callee_code!(finder::SiteFinder, code::Inferred, call::InferredCall)
    packages, world, signature = finder.tables.packages, world_for(finder.inferences, code.instance), tuple_type(call.types)
    method = signature !== nothing && Base.isdispatchtuple(signature) ? invoked_method(signature, world) : nothing
    (method isa Method && is_studied(finder, method.module)) || return nothing
    is_own = package_of(packages, method.module) == package_of(packages, code.method.module)
    is_own || call.types[1] === typeof(getproperty) || return nothing
    names = Any[constant(code, call.values[j]) for j in 1:min(length(call.values), method.nargs - method.isva)]
    for j in 1:length(names)
        names[j] isa Symbol || (names[j] = nothing)
    end
    instance = instance_for(method, signature)
    key = Core.svec(instance, names...)
    haskey(finder.callees, key) || (finder.callees[key] =
        infer_changed(statements -> give_arguments!(statements, names), finder.inferences.interpreters, instance, world))
    return finder.callees[key]::Union{Nothing,Inferred}
end

"Put each of the `names` that is not `nothing` in place of its argument, unless the code assigns to that."
function give_arguments!(statements::Vector{Any}, names::Vector{Any})
    for slot in 1:length(names)
        names[slot] === nothing || any(i -> is_assignment(statements[i], slot), 1:length(statements)) ||
            replace_operand!(statements, Core.SlotNumber(slot), QuoteNode(names[slot]))
    end
end

"""
The same reason, at the field or the global that holds the collection, or at the call that makes it. The collection is
followed through variables, through the package's own methods that return it, and through a tuple that they return.
"""
function collection_origin(finder::SiteFinder, origin::Origin)
    code, reason, item = origin.code, origin.reason, 0  # `item` is the collection's place in a tuple that is unpacked
    value, at = reason.holder, reason.statement
    moved(code::Inferred, statement::Int, @nospecialize(holder)) =
        Origin(code, Reason(reason.kind, reason.subject, reason.type, statement, 0, holder), statement)
    found = moved(code, at, nothing)
    for _ in 1:(4 * FARTHEST_ORIGIN)
        slot = slot_number(value)
        value isa GlobalRef && item == 0 && return moved(code, at, value)
        if value isa Core.SSAValue || slot > code.method.nargs
            at = value isa Core.SSAValue ? value.id : last_assignment(code, slot, at)
            at == 0 && break
            value = right_side(code.source.code[at])
            continue
        end
        call = value isa Expr ? call_at(code, at) : nothing
        call === nothing && break
        callee, second = call.types[1], length(call.values) >= 3 ? constant(code, call.values[3]) : nothing
        if callee === typeof(getfield) && second isa Int
            value = call.values[2]
        elseif callee === typeof(Base.indexed_iterate) && second isa Int && item == 0
            value, item = call.values[2], second
        elseif callee === typeof(tuple) && 0 < item < length(call.values)
            value, item = call.values[item + 1], 0
        elseif (field = field_read(code, call)) !== nothing
            return item == 0 ? moved(code, at, field) : found
        elseif (inner = callee_code!(finder, code, call)) !== nothing && !isempty(returns(inner))
            found, code = moved(code, at, nothing), inner
            at = last(returns(code))
            value = (code.source.code[at]::Core.ReturnNode).val
        else
            # A collection of abstract elements that is made from another has its type from that one.
            is_copy = reason.kind == "container" && takes_container(call)
            return item == 0 && !is_copy ? moved(code, at, nothing) : found
        end
    end
    return found
end

"The last statement above `at` that assigns to a variable, or 0."
last_assignment(code::Inferred, slot::Int, at::Int) = something(findlast(i -> assigns(code, i, slot), 1:(at - 1)), 0)

takes_container(call::InferredCall) = any(j -> holds_abstract(call.types[j]), 1:length(call.types))

"The field that a call reads from a value of a known type, or `nothing`."
function field_read(code::Inferred, call::InferredCall)
    name = field_name(code, call)
    name !== nothing && (call.types[1] === typeof(getfield) || call.types[1] === typeof(getproperty)) || return nothing
    holder = call.types[2]
    is_field = holder isa DataType && isconcretetype(holder) && Base.fieldindex(holder, name, false) > 0
    return is_field ? Field(holder.name, name) : nothing
end

"""
The origin of a call's abstract argument, and a narrower type for it. Where the origin has none, a call on the
way takes its place if its result has a known type, or if the origin has to hold many types.
"""
function origin_fields(finder::SiteFinder, start::Origin, call::InferredCall, position::Int, broken::BrokenCall)
    code, origin = start.code, origin_of(finder, start)
    # A method that gives the value may have done more than read it.
    is_direct = start.reason.kind != "return" || same_type(start.reason.type, origin.reason.type)
    narrower = is_direct ? narrower!(finder, origin.reason) : nothing
    results = narrower === nothing ? abstract_results(code, call.values[position], call.statement) : Reason[]
    for result in results
        narrower = common_result!(finder, code, result)
        narrower === nothing || (start = origin = Origin(code, result, call.statement); break)
    end
    if narrower === nothing && is_chosen_type(origin.reason)
        origin = Origin(code, Reason("mixed", "", Type, call.statement, 0), call.statement)
    elseif narrower === nothing && holds_many_types(finder, origin.reason)
        mixed = Reason("mixed", origin.reason.subject, origin.reason.type, call.statement, 0)
        reason = !isempty(results) ? results[1] : origin.reason.kind == "field" ? mixed : start.reason
        origin = Origin(code, Reason(reason.kind, reason.subject, reason.type, reason.statement, 0), call.statement)
    end
    narrowed = narrower === nothing ? "null" : narrowed_json(finder, code, start.reason, narrower, call, broken)
    return ["origin" => origin_json(finder, origin), "narrowed" => narrowed]
end

"""
The calls that a value has come through since it lost its type, the latest first. Reading a field or an element is no
such call.
"""
function abstract_results(code::Inferred, @nospecialize(value), at::Int)
    found = Reason[]
    for _ in 1:(2 * FARTHEST_ORIGIN)
        slot = slot_number(value)
        at = value isa Core.SSAValue ? value.id : slot > 0 ? last_assignment(code, slot, at) : 0
        at == 0 && break
        value, call = right_side(code.source.code[at]), call_at(code, at)
        call === nothing && continue
        signature, result = tuple_type(call.types), type_of(code, Core.SSAValue(at))
        open = first_unresolved(call)
        (signature === nothing || open === nothing || is_resolved(result)) && break
        is_read = subtype(call.types[1], Core.Builtin) || call.types[1] === typeof(Base.indexed_iterate)
        is_read || push!(found, Reason("return", call_text(signature), result, at, 0))
        value = call.values[open]
    end
    return found
end

first_unresolved(call::InferredCall) = findfirst(j -> !is_resolved(call.types[j]), 1:length(call.types))

"The origin's reason, at the declaration of what holds the value if a package under study has that."
function origin_json(finder::SiteFinder, origin::Origin)
    holder, parsed = origin.reason.holder, finder.parsed
    if parsed isa Parsed && (holder isa Field || holder isa GlobalRef) && !haskey(finder.declarations, holder)
        finder.declarations[holder] =
            holder isa Field ? field_declaration(parsed, holder.type, holder.name) : global_declaration(parsed, holder)
    end
    declared = get(finder.declarations, holder, nothing)
    declared isa Declaration || return reason_json(finder, origin.code, origin.reason, origin.call)
    push!((parsed::Parsed).edited, (declared.file, declared.node.line))
    line = line_fields(finder, origin.code, declared.file, declared.node.line, range_json(declared.node.bytes, true))
    return reason_json(origin.reason, json_object(push!(line, "within" => json(declared.within))))
end

function heaviest_caller(finder::SiteFinder, callee::MethodInstance, visited::IdDict{Any,Any})
    heaviest = nothing
    for caller in callers_of(finder.callers, callee)
        !haskey(visited, caller) && (heaviest === nothing || heavier(finder, caller, heaviest)) &&
            (heaviest = caller)
    end
    return heaviest
end

"Where `outer` passes an abstract value to `inner` as argument `slot`, and why it is abstract there."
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

"Order by weight, then by text: the log's own order differs from run to run."
function heavier(finder::SiteFinder, a::MethodInstance, b::MethodInstance)
    weight!(finder.callers, a) == weight!(finder.callers, b) ||
        return weight!(finder.callers, a) > weight!(finder.callers, b)
    return call_text(a.specTypes) < call_text(b.specTypes)
end

"Julia keeps no lines at all for some closures. The line that makes one is in a method among its callers."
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
