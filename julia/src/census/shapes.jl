# Find the shapes of the methods that loaded packages add to Julia's own functions. capture/census.py has the
# notation.

"The names that shapes refer to, as `Module.Inner name`, each with its number."
const Names = Dict{String,Int}

struct NoShape <: Exception end

function is_julias(mod::Module)
    root = Base.moduleroot(mod)
    return root === Base || root === Core || root === Base.moduleroot(Core.Compiler) ||
           isdir(joinpath(Sys.STDLIB, String(nameof(root))))
end

function name_number!(names::Names, mod::Module, name::Symbol, @nospecialize(value))
    (isdefined(mod, name) && getglobal(mod, name) === value && !occursin(r"\s", String(name))) ||
        throw(NoShape())
    return get!(names, join(fullname(mod), '.') * " " * String(name), length(names))
end

include("../internals/type_parameter.jl")

"Return the nearest supertype that is Julia's own."
julias_supertype(type::DataType) = is_julias(type.name.module) ? type : julias_supertype(type.super)

"""
Return whether a type parameter is kept when a package's type is replaced by its supertype. Keeping the others would
give many more shapes, which would match nearly the same calls.
"""
is_plain(@nospecialize(x)) = x isa Int || x isa DataType && isempty(x.parameters) && is_julias(x.name.module)

"""
Return the words for a type, or for one of its parameters.

A type variable stands in the result as itself, and a `Ref` to it opens its scope.
"""
function words_of(names::Names, @nospecialize(x))::Vector{Any}
    x isa TypeVar && return Any[x]
    x === Union{} && return Any["u0"]
    if x isa Union
        members =
            sort!(unique(Vector{Any}[words_of(names, member) for member in Base.uniontypes(x)]); by = string)
        return length(members) == 1 ? members[1] : Any[reduce(vcat, members); "u$(length(members))"]
    elseif x isa UnionAll
        body = words_of(names, x.body)
        return any(word -> word === x.var, body) ?
               Any[words_of(names, x.var.lb); words_of(names, x.var.ub); Ref(x.var); body; ")"] : body
    elseif x isa Core.TypeofVararg
        parts = Vector{Any}[words_of(names, getfield(x, field)) for field in (:T, :N) if isdefined(x, field)]
        return Any[reduce(vcat, parts; init = Any[]); "r$(length(parts))"]
    elseif Base.isType(x)
        name, words = "n$(name_number!(names, Core, :Type, Type))", words_of(names, type_parameter(x))
        return words == ["_"] ? Any[name] : push!(words, name, "a1")
    end
    x isa DataType || return Any[x isa Bool ? "b$(Int(x))" : x isa Int && 0 <= x < 100 ? "i$x" : "_"]
    above, words = julias_supertype(x), Any[]
    if above === x && x <: Function && isdefined(x, :instance) && startswith(String(x.name.name), '#')
        return Any["f$(name_number!(names, parentmodule(x.instance), nameof(x.instance), x.instance))"]
    end
    for i in 1:length(above.parameters)
        append!(
            words,
            above === x || is_plain(above.parameters[i]) ? words_of(names, above.parameters[i]) : Any["_"]
        )
    end
    above.name === Tuple.name && return push!(words, "t$(length(above.parameters))")
    all(isequal("_"), words) && empty!(words)
    name =
        (above === x ? "n" : "o") *
        string(name_number!(names, above.name.module, above.name.name, above.name.wrapper))
    return isempty(words) ? Any[name] : push!(words, name, "a$(length(above.parameters))")
end

"Join the words into one text. Each type variable is numbered by how many are open outside it."
function numbered(words::Vector{Any})
    open, texts = TypeVar[], String[]
    for word in words
        word isa Ref ? push!(open, word[]) : word == ")" && pop!(open)
        push!(
            texts,
            word isa Ref ? "(" : word isa TypeVar ? "v$(findlast(each -> each === word, open) - 1)" : word
        )
    end
    return join(texts, ' ')
end

"Return whether a call in code that has never heard of the method's package could reach the method."
function is_for_others(method::Method)
    items = Base.unwrap_unionall(method.sig).parameters
    called = items[1] === typeof(Core.kwcall) && length(items) > 2 ? items[3] : items[1]
    body(type) = type isa TypeVar ? body(type.ub) : Base.unwrap_unionall(type)
    called = body(called)
    Base.isType(called) || return !(called isa DataType) || is_julias(called.name.module)
    made = body(type_parameter(called))
    return !(made isa DataType) || is_julias(made.name.module) || julias_supertype(made) !== Any
end

"Return the package that a module belongs to. An extension belongs to its parent."
function owner_of(mod::Module)
    id = Base.PkgId(Base.moduleroot(mod))
    parent = findfirst(
        other -> other.uuid !== nothing && Base.uuid5(other.uuid, id.name) === id.uuid,
        collect(keys(Base.loaded_modules))
    )
    return parent === nothing ? Base.moduleroot(mod) : collect(values(Base.loaded_modules))[parent]
end

"Return the names, and each shape with the packages that have it."
function all_shapes()
    names, shapes, methods, owners = Names(), Dict{String,Set{Module}}(), Method[], IdDict{Module,Module}()
    each_method(
        method ->
            method isa Method && !is_julias(method.module) && Base.moduleroot(method.module) !== Main &&
            push!(methods, method)
    )
    for method in filter(is_for_others, methods)
        owner = get!(() -> owner_of(method.module), owners, method.module)
        try
            is_julias(owner) ||
                push!(get!(() -> Set{Module}(), shapes, numbered(words_of(names, method.sig))), owner)
        catch problem
            problem isa NoShape || rethrow()
        end
    end
    return sort!(collect(keys(names)); by = name -> names[name]), shapes
end
