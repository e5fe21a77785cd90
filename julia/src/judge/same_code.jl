# Find whether two methods compile to the same code for a call.

"""
Return a number for each statement. With `any_order`, code that does the same in another order has the same
numbers.
"""
function fingerprint(code::Vector{Any}, any_order::Bool)
    numbers = UInt[]
    function number(@nospecialize(x))::UInt
        x isa Core.SSAValue && return any_order ? numbers[x.id] : objectid(x)
        x isa Expr && return foldl(
            (seed, i) -> hash(number(x.args[i]), seed),
            1:length(x.args);
            init = objectid(x.head)
        )
        x isa Core.ReturnNode && return isdefined(x, :val) ? hash(number(x.val), UInt(1)) : UInt(1)
        x isa Core.PiNode && return hash(number(x.val), objectid(x.typ))
        x isa Core.PhiNode && return foldl(
            (seed, i) -> hash(isassigned(x.values, i) ? number(x.values[i]) : UInt(0), seed),
            1:length(x.values);
            init = hash(x.edges)
        )
        x isa QuoteNode && return objectid(x.value)
        return objectid(as_instance(resolved(x)))
    end
    foreach(i -> push!(numbers, number(code[i])), 1:length(code))
    return any_order ? sort!(numbers[Bool[code[i] !== nothing for i in 1:length(code)]]) : numbers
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
