# Find what a cause is for, and so whether its package could do without it.

"""
The functions for which a type's own method is the point: those of the manual's interfaces, and of identity, order
and arithmetic.
"""
const INTERFACE = Symbol[
    :iterate, :length, :size, :axes, :eltype, :getindex, :setindex!, :similar, :strides, :unsafe_convert,
    :elsize, :keys, :get, :haskey, :push!, :pop!, :delete!, :resize!, :IndexStyle, :IteratorSize,
    :IteratorEltype, :BroadcastStyle, :broadcastable, :getproperty, :setproperty!, :propertynames,
    :ncodeunits, :codeunit, :isvalid, :(==), :isequal, :hash, :isless, :<, :<=, :+, :-, :*, :/, :zero, :one,
    :promote_rule, :show, :showerror, :read, :write, :unsafe_read, :unsafe_write, :eof, :close, :isopen]

"""
Return a signature with the bounds that its structs declare for their parameters.

A signature may leave a parameter wider than that, as `Broadcasted{S} where S` does. Julia then finds it no
subtype of the struct, though all its calls are.
"""
function within_bounds(@nospecialize(signature))
    items, declared = parameters(signature), Any[]
    for i in 1:length(items)
        items[i] isa Core.TypeofVararg && return signature
        body = Base.unwrap_unionall(items[i])
        push!(declared, body isa DataType && !isabstracttype(body) ? body.name.wrapper : Any)
    end
    narrowed = intersection(signature, Core.apply_type(Tuple, declared...))
    return narrowed === Union{} ? signature : narrowed
end

"""
Return the most specific method that would take all the calls of `method`, without it and the others that are
`gone`.
"""
function fallback(index::MethodIndex, method::Method, gone::Vector{Method})
    best, families, taken = nothing, families!(index, method.sig), within_bounds(method.sig)
    for key in Any[family(method.sig), nothing], other in get(families, key, Method[])::Vector{Method}
        (!subtype(taken, other.sig) || same_type(method.sig, other.sig) || among(other, gone)) &&
            continue
        (best === nothing || more_specific(other, best)) && !was_removed(other, index.recording.last_world) &&
            (best = other)
    end
    return best
end

lowered(method::Method) =
    isdefined(method, :source) && method.source !== nothing ?
    (Base.uncompressed_ir(method)::Core.CodeInfo).code : Any[]

"""
Return whether a method calls `new`, as only one inside a `struct` can.

Lowering adds calls of `new` that do not count. It makes closures, whose names have a #, and a few of Core's types,
such as the `TypeError` for a keyword argument of the wrong type.
"""
function is_inner_constructor(method::Method)
    code = lowered(method)
    function is_from_lowering(@nospecialize(x))::Bool
        x isa Core.SSAValue && return is_from_lowering(code[x.id])
        x isa Expr && return x.head === :call && length(x.args) > 1 && is_from_lowering(x.args[2])
        return x isa GlobalRef && (x.mod === Core || startswith(String(x.name), '#'))
    end
    return any(1:length(code)) do i
        made = code[i] isa Expr && (code[i]::Expr).head === :(=) ? (code[i]::Expr).args[2] : code[i]
        made isa Expr && (made.head === :new || made.head === :splatnew) && !is_from_lowering(made.args[1])
    end
end

resolved(@nospecialize(x)) =
    x isa GlobalRef && isconst(x.mod, x.name) && isdefined(x.mod, x.name) ? getglobal(x.mod, x.name) : x

"""
Return whether two methods have the same lowered code.

Annotations such as `@inline` leave empty statements at the start, which move the numbers of the rest.
"""
function same_code(a::Vector{Any}, b::Vector{Any})
    start(code::Vector{Any}) = something(
        findfirst(
            i -> !(code[i] === nothing || code[i] isa Expr && (code[i]::Expr).head === :meta),
            1:length(code)
        ),
        1
    )
    return same_part(a[start(a):end], b[start(b):end], start(b) - start(a))
end

"""
Return whether two parts of lowered code are the same. A type parameter means different things in two methods, so
it never is.
"""
function same_part(@nospecialize(a), @nospecialize(b), shift::Int)::Bool
    a isa Expr && b isa Expr &&
        return a.head === b.head !== :static_parameter && same_part(a.args, b.args, shift)
    a isa Core.SSAValue && b isa Core.SSAValue && return a.id + shift == b.id
    a isa Core.ReturnNode && b isa Core.ReturnNode && return same_part(a.val, b.val, shift)
    a isa Core.GotoNode && b isa Core.GotoNode && return a.label + shift == b.label
    a isa Core.GotoIfNot && b isa Core.GotoIfNot &&
        return a.dest + shift == b.dest && same_part(a.cond, b.cond, shift)
    a isa Vector{Any} && b isa Vector{Any} && return same_parts(a, b, shift)
    a isa GlobalRef && b isa GlobalRef && return is_same_binding(a, b)
    return a === b
end

"""
Return whether two names are the same binding. Two constants that are merely equal here may differ on another
machine, or under another preference.
"""
function is_same_binding(a::GlobalRef, b::GlobalRef)
    a.name === b.name || return false
    value = resolved(a)
    return owner_of(a) === owner_of(b) || value isa Module && value === resolved(b) && nameof(value) === a.name
end

function same_parts(a::Vector{Any}, b::Vector{Any}, shift::Int)::Bool
    length(a) == length(b) || return false
    for i in 1:length(a)
        same_part(a[i], b[i], shift) || return false
    end
    return true
end

"Return the functions that lowered code names."
function functions_in(code::Vector{Any})
    found = Any[]
    for i in 1:length(code)
        item = code[i]
        item isa Expr ? append!(found, functions_in(item.args)) :
        resolved(item) isa Function && push!(found, resolved(item))
    end
    return found
end

"Return the positions of the arguments that involve a type of the package's own, where the function is 1."
function own_arguments(packages::Packages, package::Int, @nospecialize(signature))
    items, found = parameters(signature), Int[]
    for i in 1:length(items)
        (i > 1 || Base.isType(Base.unwrap_unionall(items[i]))) && owns(packages, package, items[i]) &&
            push!(found, i)
    end
    return found
end

"Return whether `code` calls `callee` with `count` arguments, or passes it on."
function is_called_with(code::Vector{Any}, @nospecialize(callee), count::Int)
    counts = Int[]
    for i in 1:length(code)
        call = code[i]
        call isa Expr && call.head === :(=) && (call = call.args[2])
        (call isa Expr && call.head === :call) || continue
        named = call.args[1]
        resolved(named isa Core.SSAValue ? code[named.id] : named) === callee &&
            push!(counts, length(call.args) - 1)
    end
    return isempty(counts) || count in counts
end

"""
Return the name of a function that the fallback's short `code` is written with, and that the package defines for
the same type.
"""
function derived_from(index::MethodIndex, packages::Packages, method::Method, code::Vector{Any})
    package, items = package_of(packages, method.module), parameters(method.sig)
    own, used = own_arguments(packages, package, method.sig), functions_in(code)
    is_itself(functions) = any(i -> Core.Typeof(functions[i]) === items[1], 1:length(functions))
    (length(code) > 12 || is_itself(used)) && return nothing
    for i in 1:length(used)
        # Syntax calls these functions in any code, so they say nothing.
        (used[i] === iterate || used[i] === convert || used[i] === getproperty) && continue
        signature = Core.apply_type(Tuple, Core.Typeof(used[i]), Vararg{Any})
        for other in get(families!(index, signature), family(signature), Method[])::Vector{Method}
            package_of(packages, other.module) == package && !is_itself(functions_in(lowered(other))) ||
                continue
            theirs = parameters(other.sig)
            other.isva || is_called_with(code, used[i], length(theirs) - 1) || continue
            for mine in own, j in 2:length(theirs)
                type_text(items[mine]) == type_text(theirs[j]) && return shown_name(other.name, other)
            end
        end
    end
    return nothing
end

"Return the first argument, from 1, for which a method takes anything at all. Return 0 if there is none."
function open_place(method::Method)
    items = parameters(method.sig)
    for i in 2:length(items)
        item = Base.unwrap_unionall(items[i])
        item === Any && return i - 1
        inner = Base.isType(item) ? type_parameter(item) : item
        inner isa TypeVar && inner.ub === Any || continue
        variable = inner::TypeVar
        any(j -> j != i && mentions(items[j], variable), 1:length(items)) || return i - 1
    end
    return 0
end

"""
The functions whose arguments all take part in dispatch, so that an open one matches calls that have nothing to do
with the type.
"""
const SYMMETRIC = Symbol[:(==), :isequal, :isless, :<, :<=, :+, :-, :*, :/, :convert, :promote_rule]

"Return whether the `code` of a `convert` calls the type that it converts to, which is a parameter of the method."
calls_its_type(code::Vector{Any}) =
    any(i -> code[i] isa Expr && (code[i]::Expr).head === :call && is_parameter(code, (code[i]::Expr).args[1]), 1:length(code))

is_parameter(code::Vector{Any}, @nospecialize(x))::Bool =
    x isa Core.SSAValue ? is_parameter(code, code[x.id]) : x isa Expr && x.head === :static_parameter

"""
Return what a method is for: a word such as "repeats", "derived" or "broad", a detail, and its fallback.

The comments on `StandingRow` in capture/schema.py list the words.
"""
function purpose(
    index::MethodIndex,
    packages::Packages,
    method::Method,
    gone::Vector{Method}
)::Tuple{String,String,Union{Nothing,Method}}
    other = fallback(index, method, gone)
    code = other === nothing ? Any[] : lowered(other)
    own = own_arguments(packages, package_of(packages, method.module), method.sig)
    # A type's constructors are often written with the `convert` to it, and the fallback with them.
    is_interface = method.name in INTERFACE || method.name === :convert && 2 in own
    if other !== nothing && !isempty(code)
        other.nargs == method.nargs && other.isva == method.isva && same_code(code, lowered(method)) &&
            return ("repeats", "", other)
        source = is_interface ? nothing : derived_from(index, packages, method, code)
        source === nothing || return ("derived", source, other)
    end
    place = method.name in SYMMETRIC ? open_place(method) : 0
    place > 0 && return ("broad", string(place), other)
    used = functions_in(code)
    throws =
        !any(i -> code[i] isa Core.GotoIfNot, 1:length(code)) &&
        any(i -> used[i] === throw || used[i] === error, 1:length(used))
    method.name === :convert && own == [3] && return ("conversion", calls_its_type(code) ? "constructor" : "", other)
    return (other === nothing || throws || is_interface ? "needed" : "optional", "", other)
end

"""
Return "()" or "Union{}" if `method` matches a call only for that, and for none of the types that it was written
for.
"""
function meets_only_at(packages::Packages, method::Method, @nospecialize(signature))
    package, overlap = package_of(packages, method.module), intersection(signature, method.sig)
    (isempty(parameters(overlap)) || isempty(own_arguments(packages, package, method.sig))) && return nothing
    isempty(own_arguments(packages, package, overlap)) || return nothing
    text = type_text(overlap)
    return occursin("Union{}", text) ? "Union{}" :
           occursin("Tuple{}", text) || length(parameters(overlap)) < length(parameters(method.sig)) ? "()" :
           nothing
end
