# Judge what one concrete call would do without the method that has it today.

"""
A verdict on deleting some methods. Its `word` is "same", "unknown" or "differs".

A "same" that is `proven` holds for any argument, and any other holds for the number of `calls` that were
compared. For a "differs", `calls` counts those that agreed before one did not. If the method `contradicts` a
supertype, that field has the supertype's name.
"""
struct Verdict
    word::String
    evidence::String
    proven::Bool
    calls::Int
    contradicts::Union{Nothing,String}
end
Verdict(word::String, evidence::String, proven::Bool = false, calls::Int = 0) =
    Verdict(word, evidence, proven, calls, nothing)

"Return every instance that depends on one of these."
function all_callers(start::Vector{MethodInstance})
    found, pending = IdDict{Any,Any}(), copy(start)
    while !isempty(pending) && length(found) < 5000
        for caller in backedges_of(pop!(pending))
            haskey(found, caller) || (found[caller] = nothing; push!(pending, caller))
        end
    end
    return found
end

function reaches(instances::Vector{MethodInstance}, methods::Vector{Method})
    above =
        all_callers(MethodInstance[instance for method in methods for instance in specializations_of(method)])
    return any(instance -> haskey(above, instance), instances)
end

"""
Return whether `other` is a fallback that needs a `Bool`, while `old` gives something else.

Base writes `!=` and `>` for a `==` and a `<` that give a `Bool`.
"""
function needs_bool(judge::Judge, old::Compiled, other::Method)
    items = parameters(old.instance.specTypes)
    (length(items) == 3 && isconcretetype(old.result) && old.result !== Bool && old.result !== Missing) ||
        return false
    plain = Core.apply_type(Tuple, items[1], Int, Int)
    usual = subtype(plain, other.sig) ? compile(judge.interpreter, other, plain, judge.world) : nothing
    return usual !== nothing && usual.result === Bool
end

"""
Return a verdict if `method` and its fallback `other` differ when they are compiled for the whole of its signature.

This is for a fallback that returns a constant. It may agree with `method` on every concrete type that was tried,
and still be wrong for the next type.
"""
function judge_constant_fallback(judge::Judge, method::Method, other::Method)
    (Base.isdispatchtuple(method.sig) || !subtype(method.sig, other.sig)) && return nothing
    whole = Ref{Any}(method.sig)
    old, new = compile_call(judge, method, whole), compile_call(judge, other, whole)
    (old === nothing || new === nothing) && return nothing
    before, after, text = only_constant(old.code), only_constant(new.code), call_text(method.sig)
    before !== nothing && after === nothing &&
        return Verdict("unknown", text * " would no longer be known to return " * value_text(before[]) * ".")
    if after !== nothing && !old.effect_free
        new.result === Nothing && return Verdict("differs", text * " would do nothing.")
        return Verdict("unknown", text * " would always return " * value_text(after[]) * ".")
    end
    (before === nothing && has_open_parameters(method.sig)) || return nothing
    return Verdict("unknown", text * " depends on type parameters, of which only a few were tried.")
end

"Return whether an argument is a struct with free parameters. Unlike subtypes, those cannot be listed."
function has_open_parameters(@nospecialize(signature))
    items = parameters(signature)
    for i in 2:length(items)
        body = Base.unwrap_unionall(items[i])
        body isa DataType && !isabstracttype(body) && !isconcretetype(items[i]) && return true
    end
    return false
end

compile_call(judge::Judge, method::Method, call::Base.RefValue{Any}) =
    unless_malformed(() -> compile(judge.interpreter, method, call[], judge.world))

"Return the verdict for one concrete call, or `nothing` if that call does not work today."
function judge_call!(
    fallbacks::Vector{MethodInstance},
    judge::Judge,
    method::Method,
    others::Vector{Method},
    @nospecialize(call)
)
    old = compile_call(judge, method, Ref{Any}(call))
    (old === nothing || old.result === Union{}) && return nothing
    text, other = call_text(call), dispatch_target(others, call)
    other === nothing && return Verdict("differs", text * " would throw a MethodError.")
    other === missing && return Verdict("differs", text * " would be ambiguous.")
    if !is_loaded_with(other.module, method.module)
        needed = module_text(Base.moduleroot(other.module))
        return Verdict("differs", text * " would need " * needed * ", which is not a dependency.")
    end
    new = compile_call(judge, other, Ref{Any}(call))
    new === nothing && return nothing
    push!(fallbacks, new.instance)

    haskey(all_callers([old.instance]), new.instance) &&
        return Verdict("differs", text * " would call itself, and overflow the stack.")
    new.result === Union{} && return Verdict("differs", text * " would always throw.")
    if is_same_compiled(old, new)
        doubt = only_constant(new.code) === nothing ? nothing : judge_constant_fallback(judge, method, other)
        return something(doubt, Verdict("same", text * " compiles to the same code."))
    end
    difference = inferred_difference(judge, old, new, other)
    difference === nothing ||
        return Verdict("differs", text * " " * difference * ".", false, 0, contradicted_supertype(method, old, new))

    may_run = old.harmless && new.harmless && (isbitstype(old.result) || Base.isType(old.result))
    agreed = may_run ? compare_values(judge, method, other, call) : 0
    agreed isa String && return Verdict("differs", agreed)
    agreed > 0 &&
        return Verdict("same", text * " gives the same results on " * string(agreed) * " sets of values.")
    before, after = type_text(old.result), type_text(new.result)
    kept =
        same_type(old.result, new.result) ? " still infers as " * before :
        " would infer as " * after * ", and not " * before
    return Verdict("unknown", text * kept * ".")
end

"""
Return the name of the supertype that a method contradicts, or `nothing`.

For example, a type that is declared `<: AbstractVector{Int}` gets `Int` from Base's `eltype`. If the package's own
`eltype` returns another type, it contradicts that declaration.
"""
function contradicted_supertype(method::Method, old::Compiled, new::Compiled)
    before, after, items = only_constant(old.code), only_constant(new.code), parameters(old.instance.specTypes)
    (length(items) == 2 && before !== nothing && after !== nothing && before[] isa Type && after[] isa Type) || return nothing
    type = Base.isType(items[2]) ? type_parameter(items[2]) : items[2]
    (type isa DataType && Base.moduleroot(type.name.module) === Base.moduleroot(method.module)) || return nothing
    while (type = (type::DataType).super) !== Any
        declared = type.parameters
        any(i -> declared[i] === after[], 1:length(declared)) && return type_text(type)
    end
    return nothing
end

"Say what a call would do differently, if inference alone shows that. Otherwise return `nothing`."
function inferred_difference(judge::Judge, old::Compiled, new::Compiled, other::Method)
    before, after = only_constant(old.code), only_constant(new.code)
    if before !== nothing && after !== nothing
        return "would return " * value_text(after[]) * ", and not " * value_text(before[])
    elseif intersection(old.result, new.result) === Union{}
        return "would return type " * type_text(new.result) * ", and not " * type_text(old.result)
    elseif after !== nothing && old.result === Nothing && !old.effect_free
        return "would do nothing"
    elseif needs_bool(judge, old, other)
        return "returns type " * type_text(old.result) * ", and the fallback is written for a Bool"
    end
    return nothing
end
