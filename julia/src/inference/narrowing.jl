# Find a narrower type for an origin, and have Julia check that a call is no longer invalidated with that type.

"""
A narrower type for a field or a global. It is `certain` if all that the package stores there has that type
already.
"""
struct Narrower
    type::Any
    certain::Bool
end

"""
Return a narrower type for a field, from the types that are stored in it, or `nothing`.

Where other types may be stored too, only a number's type will do, since Julia converts numbers when it stores
them. An `Int` beside a `Float64` is taken to be converted.
"""
function narrower_field(stored::Stored)
    types = stored.types
    isempty(types) && return nothing
    joined = Core.apply_type(Union, types...)
    same_type(joined, Union{Int,Float64}) && return Narrower(Float64, false)
    stored.complete && is_resolved(joined) && return Narrower(joined, true)
    return length(types) == 1 && subtype(joined, Union{Int,Float64,Bool}) ? Narrower(joined, false) : nothing
end

"Return a narrower type for the field or the global that `reason` names, or `nothing` if none is known."
function narrower!(finder::SiteFinder, reason::Reason)
    holder = reason.holder
    # Which keywords there are is not known. A call that stays abstract with none will do so with any.
    reason.kind == "keywords" && return Narrower(NamedTuple{(),Tuple{}}, false)
    if reason.kind == "field" && holder isa Field && is_studied(finder, holder.type.module)
        haskey(finder.stored, holder) || (finder.stored[holder] = stored_types(finder, holder))
        # A type that follows the struct's parameters differs from one struct to the next.
        declared = fieldtype(Base.unwrap_unionall(holder.type.wrapper), holder.name)
        return Base.has_free_typevars(declared) ? nothing : narrower_field(finder.stored[holder]::Stored)
    elseif reason.kind == "global" && holder isa GlobalRef && isdefined(holder.mod, holder.name) &&
           is_studied(finder, owner_of(holder))
        value = getglobal(holder.mod, holder.name)
        # A global that holds `nothing`, a function or a type is there to be set to something else.
        return value === nothing || value isa Function || value isa Type ? nothing : Narrower(typeof(value), false)
    end
    return nothing
end

"A function's result is looked into only if a call matches at most this many of its methods."
const MOST_RETURNING = 12

"Return the one concrete type that all the methods which a call matches return, or `nothing`."
function common_result(finder::SiteFinder, @nospecialize(signature), world::UInt)
    found = Union{}
    for method in something(matching_methods(signature, world, MOST_RETURNING, false), Method[])
        code = infer(finder.inferences.interpreters, instance_for(method, intersection(signature, method.sig)), world)
        code === nothing && return nothing
        for i in returns(code)
            type = type_of(code, (code.source.code[i]::Core.ReturnNode).val)
            (is_abstract(type) || found !== Union{} && found !== type) && return nothing
            found = type
        end
    end
    return found === Union{} ? nothing : Narrower(found, true)
end

"""
Return the one type that the call at `result` returns, or `nothing`.

This applies where its function is the package's own, and only has too many methods for inference to follow.
"""
function common_result!(finder::SiteFinder, code::Inferred, result::Reason)
    packages, signature = finder.tables.packages, tuple_type((call_at(code, result.statement)::InferredCall).types)
    callee = family(signature)
    callee isa Core.TypeName && package_of(packages, callee.module) == package_of(packages, code.method.module) || return nothing
    haskey(finder.results, signature) ||
        (finder.results[signature] = common_result(finder, signature, world_for(finder.inferences, code.instance)))
    return finder.results[signature]::Union{Nothing,Narrower}
end

"Return whether a field or a container holds a type that is chosen at run time. No assertion makes that concrete."
is_chosen_type(reason::Reason) =
    reason.kind == "field" ? subtype(reason.type, Type) : reason.kind == "container" && element_type(reason.type) === Type

"""
Return whether a field or a container has to stay abstract.

A field has to if many types are stored in it. A container has to if its author has chosen an abstract element type
other than `Any`.
"""
function holds_many_types(finder::SiteFinder, reason::Reason)
    reason.kind == "container" && return element_type(reason.type) !== Any
    (reason.kind == "field" && reason.holder isa Field) || return false
    stored = get(finder.stored, reason.holder, nothing)
    return stored isa Stored && has_many_types(stored)
end

"Replace `old` with `new` wherever a statement reads it."
function replace_operand!(statements::Vector{Any}, @nospecialize(old), @nospecialize(new))
    for i in 1:length(statements)
        statement = statements[i]
        if statement === old
            statements[i] = new
        elseif statement isa Expr && (statement.head === :call || statement.head === :(=))
            replace_operand!(statement.args, old, new)
        end
    end
end

"""
Edit the statement of `reason`, and those that make the same call, so that they give some value of the narrower
type.
"""
function narrow!(statements::Vector{Any}, code::Inferred, reason::Reason, narrower::Narrower)
    holder, read = reason.holder, call_at(code, reason.statement)
    if holder isa GlobalRef && (read === nothing || field_name(code, read) !== holder.name)
        return replace_operand!(statements, holder, QuoteNode(getglobal(holder.mod, holder.name)))
    end
    for i in 1:(read === nothing ? 0 : length(statements))
        call = call_at(code, i)
        call !== nothing && tuple_type(call.types) === tuple_type(read.types) &&
            field_name(code, call) === field_name(code, read) || continue
        # Inference knows nothing of this global, as it has no declared type.
        value = Expr(:call, typeassert, GlobalRef(Base, :active_repl), QuoteNode(narrower.type))
        statement = statements[i]
        statement isa Expr && statement.head === :(=) ? (statement.args[2] = value) : (statements[i] = value)
    end
end

"Return the symbol that a call has for its second argument, as `getproperty` does, or `nothing`."
function field_name(code::Inferred, call::InferredCall)
    name = length(call.values) >= 3 ? constant(code, call.values[3]) : nothing
    return name isa Symbol ? name : nothing
end

"Return whether a call, as it is inferred now, is beyond the reach of what invalidated it."
function is_sound(finder::SiteFinder, call::Union{Nothing,InferredCall}, broken::BrokenCall)
    signature = call === nothing ? nothing : tuple_type(call.types)
    signature === nothing && return true
    for cause in broken.causes
        intersection(signature, cause.sig) === Union{} || return false
    end
    isempty(broken.causes) || return true
    # The call was of invalidated code, so it must now be of another specialization.
    method = Base.isdispatchtuple(signature) ? invoked_method(signature, Base.get_world_counter()) : nothing
    return method isa Method ? !haskey(finder.callers.numbers, instance_for(method, signature)) :
           all(j -> is_resolved(call.types[j]), 1:length(call.types))
end

"""
Return as JSON a narrower type. One that holds the user's data, or that has no name, cannot go into a package, and
is written as null.
"""
function narrowed_json(narrower::Narrower, is_sound::Bool)
    filter, text = FILTER[], type_text(narrower.type)
    (filter !== nothing && holds_data(filter, narrower.type) || '#' in text) && return "null"
    return json_array([json(text), json(narrower.certain), json(is_sound)])
end

"""
Return as JSON a narrower type for the value of `reason`, and whether `call` would still be invalidated with it.
To find that out, `code` is inferred again with that type.
"""
function narrowed_json(finder::SiteFinder, code::Inferred, reason::Reason, narrower::Narrower, call::InferredCall,
    broken::BrokenCall)
    reason.statement > 0 || return "null"
    world = world_for(finder.inferences, code.instance)
    again = infer_changed(finder.inferences.interpreters, code.instance, world) do statements
        narrow!(statements, code, reason, narrower)
    end
    again === nothing && return "null"
    return narrowed_json(narrower, is_sound(finder, call_at(again, call.statement), broken))
end
