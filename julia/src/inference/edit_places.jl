# Decide where the edit for a poorly inferred call belongs: at the origin of its value, or at a call on the way.

"""
Return a site's fields for one origin of a call's abstract argument, with a narrower type for that origin.

`start` is where the call's own method gets the value. If the origin has no narrower type, a call on the way takes
its place, provided that its result has a known type or that the origin has to hold many types.
"""
function origin_fields(finder::SiteFinder, start::Origin, origin::Origin, call::InferredCall, position::Int, broken::BrokenCall)
    code = start.code
    # A method that returns the value may have done more than read it.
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
Return the calls that a value has come through since it became abstract, with the latest first. Reading a field or
an element is no such call.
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

"Return where a studied package declares a field or a global, or `nothing`."
function declaration!(finder::SiteFinder, @nospecialize(holder))
    parsed = finder.parsed
    (parsed isa Parsed && (holder isa Field || holder isa GlobalRef)) || return nothing
    haskey(finder.declarations, holder) || (finder.declarations[holder] =
        holder isa Field ? field_declaration(parsed, holder.type, holder.name) : global_declaration(parsed, holder))
    return finder.declarations[holder]::Union{Nothing,Declaration}
end

"""
Return as JSON the reason for an origin. Its line is the declaration of the field or global that holds the value,
if that is known.
"""
function origin_json(finder::SiteFinder, origin::Origin)
    declared = declaration!(finder, origin.reason.holder)
    declared isa Declaration || return reason_json(finder, origin.code, origin.reason, origin.call)
    push!((finder.parsed::Parsed).edited, (declared.file, declared.node.line))
    line = line_fields(finder, origin.code, declared.file, declared.node.line, range_json(declared.node.bytes, true))
    return reason_json(origin.reason, json_object(push!(line, "within" => json(declared.within))))
end
