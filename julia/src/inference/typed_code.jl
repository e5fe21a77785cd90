# Read code that is inferred and not optimized: the types and the source line of each statement.

struct Inferred
    instance::MethodInstance
    method::Method
    source::Core.CodeInfo
    reached::IdDict{Any,Any}  # from 1.12 on: by callee instance or signature, the statements that call it
end

"Return how many methods inference followed a call into, on a Julia that says so."
function methods_met(code::Inferred, statement::Int, @nospecialize(signature))
    met, own = Method[], family(signature)
    for (edge, statements) in code.reached
        edge isa MethodInstance && statement in statements::Vector{Int} && family(edge.specTypes) === own &&
            !among(edge.def::Method, met) && push!(met, edge.def::Method)
    end
    return length(met)
end

"Return what inference knows of a statement's argument: a type, or a refinement such as a constant."
function knowledge(code::Inferred, @nospecialize(value))
    value isa Core.SSAValue && return (code.source.ssavaluetypes::Vector{Any})[value.id]
    slot = slot_number(value)
    slot > 0 &&
        return isdefined(value, :typ) ? getfield(value, :typ) : (code.source.slottypes::Vector{Any})[slot]
    value isa QuoteNode && return Core.Const(value.value)
    if value isa GlobalRef
        isdefined(value.mod, value.name) && isconst(value.mod, value.name) &&
            return Core.Const(getglobal(value.mod, value.name))
        declared = Core.get_binding_type(value.mod, value.name)
        return declared === nothing ? Any : declared
    elseif value isa Expr
        value.head === :static_parameter || return Any
        parameter = code.instance.sparam_vals[value.args[1]::Int]
        return parameter isa TypeVar ? UnionAll(parameter, Type{parameter}) : Core.Const(parameter)
    end
    return Core.Const(value)
end

function type_of(code::Inferred, @nospecialize(value))
    known = knowledge(code, value)
    known isa Core.Const && return Core.Typeof(known.val)
    type = known isa Type ? known : call_compiler(:widenconst, Any[known])
    return type isa Type && !Base.has_free_typevars(type) ? type : Any
end

"Return the value of an argument that inference found constant, or `nothing`."
function constant(code::Inferred, @nospecialize(value))
    known = knowledge(code, value)
    return known isa Core.Const ? known.val : nothing
end

"Return a statement without its assignment."
right_side(@nospecialize(statement)) =
    statement isa Expr && statement.head === :(=) ? statement.args[2] : statement

"A call: the type of the function and of each argument, and the values that they come from."
struct InferredCall
    statement::Int
    types::Vector{Any}
    values::Vector{Any}
    InferredCall(statement::Int, types::Vector{Any}, values::Vector{Any}) = new(statement, types, values)
end

plain_call(code::Inferred, i::Int, values::Vector{Any}) =
    InferredCall(i, Any[type_of(code, values[j]) for j in 1:length(values)], values)

"Return the call that statement `i` makes, with splats and `invoke` undone, or `nothing`."
function call_at(code::Inferred, i::Int)
    expression = right_side(code.source.code[i])
    (expression isa Expr && expression.head === :call) || return nothing
    values = (expression::Expr).args
    callee = constant(code, values[1])
    callee === Core.invoke && length(values) >= 3 &&
        return plain_call(code, i, pushfirst!(values[4:end], values[2]))
    (callee === Core._apply_iterate && length(values) >= 3) ||
        return plain_call(code, i, values)
    call = InferredCall(i, Any[type_of(code, values[3])], Any[values[3]])
    for splatted in values[4:end]
        type = type_of(code, splatted)
        fixed = type isa DataType && type.name === Tuple.name && !Base.isvatuple(type)
        items = fixed ? (type::DataType).parameters : Core.svec(Vararg{Any})
        for j in 1:length(items)
            push!(call.types, items[j])
            push!(call.values, splatted)
        end
        fixed || break
    end
    return call
end

"Return whether statement `i` may call a function of this type. That is far quicker to ask than `call_at`."
function may_call(code::Inferred, i::Int, @nospecialize(type))
    expression = right_side(code.source.code[i])
    (expression isa Expr && expression.head === :call) || return false
    callee = type_of(code, (expression::Expr).args[1])
    return callee === type || callee === typeof(Core.invoke) || callee === typeof(Core._apply_iterate)
end

"Return the name of the function that a call is written with. It is empty if there is none."
function called_name(call::InferredCall)
    callee = call.types[1] === typeof(Core.kwcall) && length(call.types) >= 3 ? call.types[3] : call.types[1]
    callee = Base.unwrap_unionall(callee)
    if Base.isType(callee)
        built = Base.unwrap_unionall(type_parameter(callee))
        return built isa DataType ? String(built.name.name) : ""
    end
    return callee isa DataType && function_name(callee) !== nothing ? String(callee.name.name)[2:end] : ""
end

"Julia splits a union of up to this many types into its cases."
const MOST_SPLIT = 4

"""
Return whether Julia calls a method directly for a value of this type, as it does if that is concrete or a small
union.
"""
is_resolved(@nospecialize(type)) =
    !is_abstract(type) ||
    type isa Union && length(Base.uniontypes(type)) <= MOST_SPLIT && !any(is_abstract, Base.uniontypes(type))
