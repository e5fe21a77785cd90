# Find why a value is abstract, by following it back through the inferred code to where it becomes so.

struct Reason
    kind::String     # docs/reference.md lists them
    subject::String  # the variable, field or function
    type::Any
    statement::Int   # 0 for an argument, or OWN_LINE
    slot::Int        # the argument's position, the function being 1
    # This is what holds the value: a `Field` or a `GlobalRef`. For a container, it is the container as a
    # statement's argument.
    holder::Any
end
Reason(kind::String, subject::String, @nospecialize(type), statement::Int, slot::Int) =
    Reason(kind, subject, type, statement, slot, nothing)

struct Field
    type::Core.TypeName
    name::Symbol
end

"This is used in place of a statement's number, to mean the method's first line."
const OWN_LINE = -1

"The functions that hand out what a container holds."
const ACCESSORS = (:getindex, :iterate, :first, :last, :only, :pop!, :popfirst!, :get, :get!, :arrayref)

function why_abstract(
    code::Inferred,
    @nospecialize(value),
    at::Int = 0,
    seen::BitSet = BitSet()
)::Union{Nothing,Reason}
    if value isa Core.SSAValue
        return why_statement(code, value.id, seen)
    elseif value isa GlobalRef
        constant(code, value) === nothing || return nothing
        return Reason("global", global_text(code, value), type_of(code, value), at, 0, value)
    elseif value isa Expr
        value.head === :static_parameter && return why_parameter(code, value.args[1]::Int)
        return value.head === :call ? why_result(code, at, seen) : nothing
    end
    slot = slot_number(value)
    slot == 0 && return nothing
    for i in (at > 0 ? at - 1 : length(code.source.code)):-1:1  # the nearest assignment first
        assigns(code, i, slot) && (reason = why_statement(code, i, seen)) !== nothing && return reason
    end
    return slot <= code.method.nargs ? why_argument(code, slot) : nothing
end

"Return a global's name. One that belongs to another package, or to Julia, has its owner's name before it."
function global_text(code::Inferred, value::GlobalRef)
    owner, name = owner_of(value), shown_name(value.name)
    return Base.moduleroot(owner) === Base.moduleroot(code.method.module) ? name : module_text(owner) * "." * name
end

is_assignment(@nospecialize(statement), slot::Int) =
    statement isa Expr && statement.head === :(=) && slot_number(statement.args[1]) == slot

assigns(code::Inferred, i::Int, slot::Int) = is_assignment(code.source.code[i], slot)

function why_statement(code::Inferred, i::Int, seen::BitSet)
    (i in seen || !is_abstract(type_of(code, Core.SSAValue(i)))) && return nothing
    push!(seen, i)
    return why_abstract(code, right_side(code.source.code[i]), i, seen)
end

function why_argument(code::Inferred, slot::Int)
    type = type_of(code, Core.SlotNumber(slot))
    is_abstract(type) || return nothing
    occursin(r"^#+s\d+#", String(code.method.name)) && return nothing  # Julia chooses a generator's arguments
    marked = 2 <= slot <= 33 && (code.method.nospecialize >> (slot - 2)) & 1 == 1
    return Reason(marked ? "nospecialize" : "argument", shown_name(code.source.slotnames[slot], code.method), type, 0, slot)
end

"Return why a method's type parameter is unknown, which is that an argument that would fix it is abstract."
function why_parameter(code::Inferred, number::Int)
    variable, declared = variables_of(code.method.sig)[number], parameters(code.method.sig)
    for slot in 1:length(declared)
        mentions(declared[slot], variable) && (reason = why_argument(code, slot)) !== nothing && return reason
    end
    return nothing
end

function why_result(code::Inferred, i::Int, seen::BitSet)
    call = call_at(code, i)::InferredCall
    result = type_of(code, Core.SSAValue(i))
    callee = call.types[1]
    name =
        callee isa DataType && function_name(callee) !== nothing ? Symbol(String(callee.name.name)[2:end]) :
        :_
    holder = length(call.types) >= 2 ? call.types[2] : nothing
    if (name === :getfield || name === :getproperty) && length(call.values) >= 3
        holder === Core.Box && return Reason(
            "box",
            variable_name(code, call.values[2]),
            result,
            capturing(code, call.values[2], i),
            0
        )
        field, mod = constant(code, call.values[3]), constant(code, call.values[2])
        if field isa Symbol && mod isa Module
            return Reason("global", global_text(code, GlobalRef(mod, field)), result, i, 0, GlobalRef(mod, field))
        end
        if field isa Symbol && holder isa DataType && isconcretetype(holder) &&
           Base.fieldindex(holder, field, false) > 0 && is_abstract(fieldtype(holder, field))
            return why_field(holder, field, i)
        end
    elseif name in ACCESSORS && holds_abstract(holder)
        return in_container(code, call, 2)
    end
    (callee === typeof(Base.inferencebarrier) || callee === typeof(Core.compilerbarrier)) &&
        return Reason("barrier", "", result, i, 0)
    # An abstract input explains an abstract result. Only where there is none is the callee itself to blame.
    inputs = Int[j for j in 1:length(call.types) if is_abstract(call.types[j])]
    for j in inputs
        (reason = why_abstract(code, call.values[j], i, seen)) === nothing || return reason
    end
    isempty(inputs) || return nothing
    # This is how Julia passes on the keywords in a collection whose names are known only at run time.
    if name === :merge && length(call.types) == 3 && subtype(result, NamedTuple) && !subtype(call.types[3], NamedTuple)
        return Reason("keywords", variable_name(code, call.values[3]), call.types[3], i, 0, call.values[3])
    end
    is_built_from_value = Base.isType(callee) && result isa UnionAll && length(call.types) == 2 && isbitstype(call.types[2])
    (name === :apply_type || is_built_from_value) && return Reason("value", "", result, i, 0)
    callee isa DataType && subtype(callee, Core.Builtin) && return nothing
    for j in 2:length(call.types)
        holds_abstract(call.types[j]) && return in_container(code, call, j)
    end
    signature = tuple_type(call.types)
    return signature === nothing ? nothing : Reason("return", call_text(signature), result, i, 0)
end

"Return the reason for a value that comes out of a call's argument `j`, which has abstract elements."
in_container(code::Inferred, call::InferredCall, j::Int) =
    Reason("container", variable_name(code, call.values[j]), call.types[j], call.statement, 0, call.values[j])

function why_field(holder::DataType, field::Symbol, i::Int)
    name, type = shown_name(holder.name.name, holder.name), fieldtype(holder, field)
    startswith(name, '#') && return Reason("captured", shown_name(field, holder.name), type, OWN_LINE, 0)
    holder.name === Base.unwrap_unionall(NamedTuple).name && return Reason("container", "", holder, i, 0)
    declared = fieldtype(Base.unwrap_unionall(holder.name.wrapper), field)
    return declared isa TypeVar ? Reason("parameter", name * "." * shown_name(field, holder.name), holder, i, 0) :
           Reason("field", name * "." * shown_name(field, holder.name), type, i, 0, Field(holder.name, field))
end

"Return where a box is captured: the statement that makes a closure of it, or this closure's own line."
function capturing(code::Inferred, @nospecialize(box), otherwise::Int)
    statements = code.source.code
    unwrapped(@nospecialize(value)) =
        value isa Core.SSAValue && slot_number(statements[value.id]) > 0 ? statements[value.id] : value
    slot = slot_number(unwrapped(box))
    slot == 0 && return OWN_LINE
    for i in 1:length(statements)
        made = right_side(statements[i])
        made isa Expr && made.head === :new &&
            any(j -> slot_number(unwrapped(made.args[j])) == slot, 2:length(made.args)) && return i
    end
    return otherwise
end

"Return the element type of a concrete collection, or `nothing` for any other type."
function element_type(@nospecialize(type))
    (type isa DataType && isconcretetype(type)) || return nothing
    while type !== Any
        name = (type::DataType).name
        if name.wrapper === AbstractArray || name.wrapper === AbstractSet || name.wrapper === AbstractDict ||
           name.wrapper === Ref
            return (type::DataType).parameters[name.wrapper === AbstractDict ? 2 : 1]
        end
        type = (type::DataType).super
    end
    return nothing
end

"Return whether `type` is a concrete collection whose elements are not concrete."
holds_abstract(@nospecialize(type)) = (element = element_type(type); element isa Type && is_abstract(element))

"Return the name that `value` has in the source, as a variable or a field. It is empty if there is none."
function variable_name(code::Inferred, @nospecialize(value))
    for _ in 1:8
        value isa GlobalRef && return shown_name(value.name)
        slot = slot_number(value)
        if slot > 0
            name = shown_name(code.source.slotnames[slot], code.method)
            return startswith(name, '#') ? "" : name
        end
        value isa Core.SSAValue || break
        value = right_side(code.source.code[value.id])
        if value isa Expr && value.head === :call && length(value.args) == 3
            callee, field = constant(code, value.args[1]), constant(code, value.args[3])
            return (callee === getfield || callee === getproperty) && field isa Symbol ? shown_name(field) : ""
        end
    end
    return ""
end

"Return `Tuple{types...}`, or `nothing` for a call that inference found unreachable."
tuple_type(types::Vector{Any}) =
    any(type -> type === Union{}, types) ? nothing : Core.apply_type(Tuple, types...)
