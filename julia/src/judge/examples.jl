# Make concrete calls on which to ask Julia what a method does.

"The types that are tried, in this order, wherever a type is left open."
const COMMON =
    Any[Float64, Int, String, IOStream, typeof(iszero), Vector{Float64}, Matrix{Float64}, Symbol, Bool, UInt,
        Char,
        Float32, Rational{Int}, ComplexF64, Tuple{Int}, Tuple{Int,Int}, Tuple{Base.OneTo{Int}},
        UnitRange{Int},
        IdDict{Any,Any}, Dict{Symbol,Int}, Set{Int}, IOBuffer, BigInt, BigFloat, Irrational{:π}, Nothing]

"""
The types from which example calls are made.

`own` has those that a package defines, and `loaded` those of all loaded packages, once they are needed. `found`
has the concrete types that were found for each abstract one.
"""
struct Examples
    own::Vector{Any}
    loaded::Vector{Any}
    found::IdDict{Any,Any}
end

Examples(root::Module, loaded::Vector{Any} = Any[]) = Examples(types_in(root), loaded, IdDict{Any,Any}())

function types_in(root::Module)
    own = Any[]
    for mod in modules_in(root), name in defined_names(mod)
        value = isconst(mod, name) ? getglobal(mod, name) : nothing
        body = value isa Type ? Base.unwrap_unionall(value) : nothing
        body isa DataType && body.name.module === mod && body.name.name === name && !isabstracttype(body) &&
            !startswith(String(name), '#') && push!(own, value)
    end
    return own
end

"""
Return what `action` gives, or `nothing` if Julia's compiler throws.

It does so on some types that can be written but never made, such as one with a number for a field's type.
"""
function unless_malformed(action::F) where {F}
    try
        return action()
    catch problem
        problem isa Union{MethodError,TypeError} || rethrow()
        return nothing
    end
end

"Return the intersection of two types, or `Union{}` if it would have a number as the bound of a type variable."
function common_part(@nospecialize(a), @nospecialize(b))
    both = Any[a, b]
    return something(unless_malformed(() -> intersection(both[1], both[2])), Union{})
end

function result_or_none(@nospecialize(callee), @nospecialize(type))
    call = Ref{Any}(Core.apply_type(Tuple, typeof(callee), type))
    return something(unless_malformed(() -> inferred_result(call[])), Union{})
end

"""
Return whether a type is worth trying. A parameter can be given any value, but an array that has no size tells
nothing.
"""
function is_usable(@nospecialize(type))
    (type isa DataType && isconcretetype(type)) || return false
    above = type
    while above !== Any && above.name.wrapper !== AbstractArray
        above = above.super
    end
    above === Any && return true
    dimensions = above.parameters[2]
    (above.parameters[1] isa Type && dimensions isa Int) || return false
    sizes = result_or_none(size, type)
    sizes !== Union{} && subtype(sizes, Core.apply_type(Tuple, Vararg{Integer,dimensions})) || return false
    ranges = result_or_none(axes, type)
    return ranges !== Union{} && subtype(ranges, Core.apply_type(Tuple, Vararg{AbstractUnitRange,dimensions}))
end

function add_example!(found::Vector{Any}, @nospecialize(type), @nospecialize(bound))
    type isa Type && subtype(type, bound) && !any(i -> found[i] === type, 1:length(found)) && is_usable(type) &&
        push!(found, type)
    return nothing
end

"Return some concrete subtypes of `bound`. Those that exist already come before those that are put together here."
function concrete_types!(examples::Examples, @nospecialize(bound), depth::Int = 0)::Vector{Any}
    bound isa DataType && isconcretetype(bound) && return Any[bound]
    haskey(examples.found, bound) && return examples.found[bound]::Vector{Any}
    found, body = Any[], Base.unwrap_unionall(bound)
    depth > 3 && return found
    examples.found[bound] = found
    if Base.isType(body)
        inner = Base.rewrap_unionall(type_parameter(body), bound)
        types =
            bound === body ? Any[inner] : inner isa Type ? concrete_types!(examples, inner, depth + 1) : Any[]
        foreach(i -> push!(found, Core.apply_type(Type, types[i])), 1:length(types))
        # As in `convert(AbstractRange, x)`, the abstract type itself is an argument too.
        bound === body || inner === Any || !(inner isa Type) ||
            insert!(found, min(2, length(found) + 1), Core.apply_type(Type, inner))
    elseif body isa Union
        members = Base.uniontypes(body)
        lists = Vector{Any}[
            concrete_types!(examples, Base.rewrap_unionall(members[i], bound), depth) for
            i in 1:length(members)
        ]
        for k in 1:3, list in lists
            k <= length(list) && push!(found, list[k])
        end
    elseif body isa DataType
        foreach(i -> add_example!(found, COMMON[i], bound), 1:length(COMMON))
        if isabstracttype(body)
            for i in (bound === Any ? (1:0) : 1:length(examples.own))
                part = length(found) < 8 ? common_part(examples.own[i], bound) : Union{}
                list = part === Union{} || part === bound ? Any[] : concrete_types!(examples, part, depth + 1)
                foreach(k -> add_example!(found, list[k], bound), 1:min(length(list), 2))
            end
        elseif body.name !== Tuple.name
            made = instantiations(body.name)
            foreach(i -> length(found) < 4 && add_example!(found, made[i], bound), 1:length(made))
            length(found) < 2 && fill_parameters!(found, examples, bound, bound, depth, Ref(200))
        end
    end
    return found
end

"""
Return whether a field or the supertype has the type's first free parameter. If neither has, that is likelier a
number than a type.
"""
function holds_parameter(@nospecialize(type))
    variable, body = (type::UnionAll).var, Base.unwrap_unionall(type)
    body isa DataType || return true
    at, general = findfirst(i -> body.parameters[i] === variable, 1:length(body.parameters)),
    Base.unwrap_unionall(body.name.wrapper)::DataType
    at === nothing && return true
    own, fields = general.parameters[at]::TypeVar, Base.datatype_fieldtypes(general)
    return mentions(general.super, own) || any(i -> mentions(fields[i], own), 1:length(fields))
end

function fill_parameters!(
    found::Vector{Any},
    examples::Examples,
    @nospecialize(type),
    @nospecialize(bound),
    depth::Int,
    tries::Base.RefValue{Int}
)
    type isa UnionAll || return add_example!(found, type, bound)
    upper = type.var.ub
    values =
        upper === Any ?
        Any[Float64, 1, Int, 2, Tuple{Base.OneTo{Int}}, NTuple{2,Base.OneTo{Int}}, Vector{Float64}, Nothing] :
        upper isa Type ? concrete_types!(examples, upper, depth + 1) : Any[]
    upper === Any && !holds_parameter(type) && pushfirst!(values, 2)
    for i in 1:length(values)
        before = length(found)
        (tries[] -= 1) < 0 && break
        filled = try
            Core.apply_type(type, values[i])
        catch
            ; nothing
        end
        filled === nothing || fill_parameters!(found, examples, filled, bound, depth, tries)
        # Only the first parameter is varied.
        length(found) > before && (type !== bound || length(found) >= 3) && break
    end
    return nothing
end

"""
Return the `variant`th concrete call within `signature`, or `nothing`. Each choice narrows the parameters that the
arguments share.
"""
function example_call!(examples::Examples, @nospecialize(signature), variant::Int)
    items = parameters(signature)
    chosen = Any[
        Any for i in 1:length(items) if
        !(items[i] isa Core.TypeofVararg && isdefined(items[i], :N) && items[i].N === 0)
    ]
    # An argument that is a bare type variable follows from the others.
    for bare in (false, true), i in 1:length(chosen)
        item = items[i]
        (item isa TypeVar || Base.isType(item) && type_parameter(item) isa TypeVar) == bare || continue
        narrowed = common_part(signature, Core.apply_type(Tuple, chosen...))
        narrowed isa Union && (narrowed = narrowed.a)
        length(parameters(narrowed)) == length(chosen) || return nothing
        item = parameters(narrowed)[i]
        bound = item isa Core.TypeofVararg ? nothing : Base.rewrap_unionall(item, narrowed)
        list = bound isa Type ? concrete_types!(examples, bound) : Any[]
        isempty(list) && return nothing
        chosen[i] = list[mod1(variant, length(list))]
    end
    call = Core.apply_type(Tuple, chosen...)
    return subtype(call, signature) ? call : nothing
end

"Return about `most` calls within `signature` that reach `method`, and none of the `rivals`."
function example_calls!(
    examples::Examples,
    @nospecialize(signature),
    method::Method,
    rivals::Vector{Method},
    most::Int
)
    calls = Any[]
    for variant in 1:10
        call = length(calls) < most ? example_call!(examples, signature, variant) : nothing
        call === nothing || any(i -> calls[i] === call, 1:length(calls)) || dispatch_target(rivals, call) !== method ||
            push!(calls, call)
    end
    # An argument that may be anything may be of another argument's type.
    items = isempty(calls) ? Core.svec() : parameters(calls[1])
    for to in 2:length(items), from in 2:length(items)
        call = Core.apply_type(Tuple, Any[items[i == to ? from : i] for i in 1:length(items)]...)
        length(calls) < most + 2 && subtype(call, signature) &&
            !any(i -> calls[i] === call, 1:length(calls)) &&
            dispatch_target(rivals, call) === method && push!(calls, call)
    end
    return calls
end

"Return the loaded types: the package's own, then other packages', and then Julia's."
loaded_types!(examples::Examples) =
    vcat(examples.own, isempty(examples.loaded) ? add_loaded_types!(examples.loaded) : examples.loaded)

function add_loaded_types!(found::Vector{Any})
    roots = filter(mod -> mod !== Main && mod !== @__MODULE__, Base.loaded_modules_array())
    order = sortperm(
        String[string(Int(Base.in_sysimage(Base.PkgId(mod)))) * String(nameof(mod)) for mod in roots]
    )
    foreach(i -> append!(found, types_in(roots[i])), order)
    return found
end

"""
Return variants of `call` that still reach `method`. In each, one abstract argument is replaced by one of up to
`most` of its loaded subtypes.
"""
function subtype_calls!(
    examples::Examples,
    method::Method,
    rivals::Vector{Method},
    @nospecialize(call),
    most::Int
)
    calls, declared, given = Any[], parameters(method.sig), parameters(call)
    for i in 2:min(length(declared), length(given))
        bound = declared[i] isa Core.TypeofVararg ? Any : Base.rewrap_unionall(declared[i], method.sig)
        (
            bound isa Type && bound !== Any && !isconcretetype(bound) &&
            !Base.isType(Base.unwrap_unionall(bound))
        ) || continue
        types, limit = loaded_types!(examples), length(calls) + most
        for k in 1:length(types)
            length(calls) < limit || break
            list = subtype(types[k], bound) ? concrete_types!(examples, types[k], 1) : Any[]
            (isempty(list) || list[1] === given[i]) && continue
            varied = Core.apply_type(Tuple, Any[j == i ? list[1] : given[j] for j in 1:length(given)]...)
            if !subtype(varied, method.sig)  # the arguments that share a type variable change together
                varied = Core.apply_type(
                    Tuple,
                    Any[
                        declared[min(j, end)] === declared[i] ? list[1] : given[j] for j in 1:length(given)
                    ]...
                )
            end
            subtype(varied, method.sig) && dispatch_target(rivals, varied) === method &&
                !any(j -> calls[j] === varied, 1:length(calls)) && push!(calls, varied)
        end
    end
    return calls
end
