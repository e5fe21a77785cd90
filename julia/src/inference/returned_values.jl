# Follow an abstract value down into the methods that return it, and a collection to where it is made.

"At most this many of the values that one method can return are followed."
const MOST_RETURNED = 4

"""
Follow a value down into the package's own methods that return it, and a collection to where it is made. A method
that returns one of several abstract values gives an origin for each.
"""
function origins_of(finder::SiteFinder, origin::Origin, depth::Int = FARTHEST_ORIGIN)::Vector{Origin}
    reason, found = origin.reason, Origin[]
    if (reason.kind == "container" || reason.kind == "keywords") && reason.holder !== nothing
        return [collection_origin(finder, origin)]
    end
    for inner in (reason.kind == "return" && depth > 0 ? returned_by!(finder, origin) : Origin[])
        append!(found, origins_of(finder, inner, depth - 1))
        length(found) > MOST_RETURNED && return [origin]
    end
    return isempty(found) ? [origin] : found
end

"""
Return why the callee at the origin returns each of its abstract values. The list is empty unless that is known of
them all.
"""
function returned_by!(finder::SiteFinder, origin::Origin)
    code, found = callee_code!(finder, origin.code, call_at(origin.code, origin.reason.statement)::InferredCall), Origin[]
    for i in (code === nothing ? Int[] : returns(code))
        value = (code.source.code[i]::Core.ReturnNode).val
        is_resolved(type_of(code, value)) && continue
        reason = why_abstract(code, value, i)
        # A type that the callee hides on purpose can be asserted only by its caller.
        (reason === nothing || reason.statement == 0 || reason.kind == "barrier") && return Origin[]
        push!(found, Origin(code, reason, i))
    end
    return found
end

"Return the statements that return a value."
returns(code::Inferred) = filter(1:length(code.source.code)) do i
    statement = code.source.code[i]
    statement isa Core.ReturnNode && isdefined(statement, :val) && type_of(code, statement.val) !== Union{}
end

"""
Return the inferred code of a call's method, if that is in the caller's own package, or `nothing`.

It is inferred with the names that the call gives it, so that a `getproperty` takes only the branch for its
property.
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
Move a reason to the field or the global that holds its collection, or to the call that makes it.

The collection is followed through variables, through the package's own methods that return it, and through a
tuple that they return.
"""
function collection_origin(finder::SiteFinder, origin::Origin)
    code, reason, item = origin.code, origin.reason, 0  # `item` is the collection's place in a tuple that is unpacked
    value, at = reason.holder, reason.statement
    moved(code::Inferred, statement::Int, @nospecialize(holder)) =
        Origin(code, Reason(reason.kind, reason.subject, reason.type, statement, 0, holder), statement)
    found = moved(code, at, nothing)
    for _ in 1:(4 * FARTHEST_ORIGIN)
        slot = slot_number(value)
        value isa GlobalRef && return item == 0 && declaration!(finder, value) !== nothing ? moved(code, at, value) : found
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
            return item == 0 && declaration!(finder, field) !== nothing ? moved(code, at, field) : found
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

"Return the last statement above `at` that assigns to a variable, or 0."
last_assignment(code::Inferred, slot::Int, at::Int) = something(findlast(i -> assigns(code, i, slot), 1:(at - 1)), 0)

takes_container(call::InferredCall) = any(j -> holds_abstract(call.types[j]), 1:length(call.types))

"Return the field that a call reads from a value of a known type, or `nothing`."
function field_read(code::Inferred, call::InferredCall)
    name = field_name(code, call)
    name !== nothing && (call.types[1] === typeof(getfield) || call.types[1] === typeof(getproperty)) || return nothing
    holder = call.types[2]
    is_field = holder isa DataType && isconcretetype(holder) && Base.fieldindex(holder, name, false) > 0
    return is_field ? Field(holder.name, name) : nothing
end
