# Find whether two methods compile to the same code for a call.

"Return a hash of each statement. With `any_order`, code that does the same in another order has the same hashes."
function fingerprint(code::Vector{Any}, any_order::Bool)
    numbers = UInt[]
    for i in 1:length(code)
        push!(numbers, hash_of_code(code[i], numbers, any_order))
    end
    return any_order ? sort!(numbers[Bool[code[i] !== nothing for i in 1:length(code)]]) : numbers
end

"Return the hash of a statement or a part of one. `earlier` has the hashes of the statements above it."
function hash_of_code(@nospecialize(x), earlier::Vector{UInt}, any_order::Bool)::UInt
    x isa Core.SSAValue && return any_order ? earlier[x.id] : objectid(x)
    x isa Expr && return hash_of_parts(x.args, objectid(x.head), earlier, any_order)
    x isa Core.ReturnNode && return isdefined(x, :val) ? hash(hash_of_code(x.val, earlier, any_order), UInt(1)) : UInt(1)
    x isa Core.PiNode && return hash(hash_of_code(x.val, earlier, any_order), objectid(x.typ))
    x isa Core.PhiNode && return hash_of_parts(x.values, objectid(Core.svec(x.edges...)), earlier, any_order)
    x isa QuoteNode && return objectid(x.value)
    return objectid(as_instance(resolved(x)))
end

function hash_of_parts(parts::Vector{Any}, result::UInt, earlier::Vector{UInt}, any_order::Bool)
    for i in 1:length(parts)
        result = hash(isassigned(parts, i) ? hash_of_code(parts[i], earlier, any_order) : UInt(0), result)
    end
    return result
end

is_straight(code::Vector{Any}) =
    !any(
        i -> code[i] isa Core.GotoNode || code[i] isa Core.GotoIfNot || code[i] isa Core.PhiNode,
        1:length(code)
    )

"""
Return the value that some code returns without doing anything else, in a `Ref`. Return `nothing` if it does more.
"""
function only_constant(code::Vector{Any})
    last = code[end]
    (
        last isa Core.ReturnNode && isdefined(last, :val) &&
        all(i -> code[i] === nothing, 1:(length(code) - 1))
    ) || return nothing
    value = last.val
    return value isa Core.Argument || value isa Core.SSAValue ? nothing :
           Ref{Any}(value isa QuoteNode ? value.value : resolved(value))
end

function is_same_compiled(old::Compiled, new::Compiled)
    method, other = old.instance.def::Method, new.instance.def::Method
    (method.nargs == other.nargs && method.isva == other.isva) || only_constant(old.code) !== nothing ||
        return false
    any_order = old.effect_free && new.effect_free && is_straight(old.code) && is_straight(new.code)
    return fingerprint(old.code, any_order) == fingerprint(new.code, any_order)
end
