# Find the lines at which a package uses each of its dependencies. Julia says whose each name in its source is.

"""
One line that uses a dependency. `adds_method` is true if it defines a method of the dependency's function, or for
its type.
"""
struct Use
    dependency::Module
    at::LineNumberNode
    adds_method::Bool
end

"How a package uses its dependencies."
struct Uses
    modules::Vector{Module}
    dependencies::Vector{Module}
    owners::IdDict{Symbol,Vector{Module}}
    found::Vector{Use}
    # The `@require` blocks, each with the package that it waits for.
    requires::Vector{Pair{String,LineNumberNode}}
    # The `using` and `import` statements, each with a package that it names.
    imports::Vector{Pair{Symbol,LineNumberNode}}
    # Both names of each `Module.name`.
    qualified::Vector{Pair{Symbol,Symbol}}
end

"""
Return whether `name` in `mod` comes from `dependency`.

It does if it names the dependency, or something that the dependency defines. It also does if the dependency exports
it from a package that `mod` does not depend on directly.
"""
function is_from(uses::Uses, mod::Module, name::Symbol, dependency::Module)
    (isdefined(mod, name) && !Base.isdeprecated(mod, name)) || return false
    value = getglobal(mod, name)
    root = Base.moduleroot(value isa Module ? value : Base.binding_module(mod, name)::Module)
    root === dependency && return true
    (root === Base || root === Core || root === Base.moduleroot(mod) || root in uses.dependencies) && return false
    return Base.isexported(dependency, name)
end

owners!(uses::Uses, name::Symbol) = get!(uses.owners, name) do
    Module[other for other in uses.dependencies if any(mod -> is_from(uses, mod, name, other), uses.modules)]
end

"""
Add the dependencies that a signature dispatches on to `found`. A default or a union does not count, as it would
be of use without them.
"""
function dispatched_on!(found::Vector{Module}, uses::Uses, @nospecialize(code))
    code isa Symbol && return append!(found, owners!(uses, code))
    code isa Expr || return found
    (isempty(code.args) || code.head === :parameters || code.head === :kw) && return found
    code.head === :curly && code.args[1] === :Union && return found
    for i in (code.head === :(::) ? length(code.args) : 1):length(code.args)
        is_argument_name = code.head === :call && i > 1 && code.args[i] isa Symbol
        is_argument_name || dispatched_on!(found, uses, code.args[i])
    end
    return found
end

"Return the signature of a method's definition, without its return type. Return `nothing` for other code."
function signature_in(code::Expr)
    code.head === :function || code.head === :(=) || return nothing
    signature = code.args[1]
    signature isa Expr && signature.head === :(::) && (signature = signature.args[1])
    return signature isa Expr && (signature.head === :call || signature.head === :where) ? signature : nothing
end

"""
Return the line of a definition. Its statement begins at its docstring, but a method's body has the line of its
signature.
"""
function line_of_definition(code::Expr, statement::LineNumberNode)
    body = code.args[end]
    return body isa Expr && !isempty(body.args) && body.args[1] isa LineNumberNode ? body.args[1]::LineNumberNode : statement
end

"Return whether code is only a docstring for a name. That goes wherever the methods go."
is_only_docstring(code::Expr) =
    code.head === :macrocall && code.args[1] === GlobalRef(Core, Symbol("@doc")) &&
    (code.args[end] isa Symbol || Meta.isexpr(code.args[end], :.) || Meta.isexpr(code.args[end], :call))

function required_by(code::Expr)
    code.head === :macrocall && length(code.args) >= 3 || return nothing
    name, package = code.args[1], code.args[3]
    name isa Expr && name.head === :. && (name = (name.args[2]::QuoteNode).value)
    is_require = name === Symbol("@require") && package isa Expr && package.head === :(=) && package.args[1] isa Symbol
    return is_require ? String(package.args[1]::Symbol) : nothing
end

function add_use!(uses::Uses, use::Use)
    is_same(other::Use) = other.dependency === use.dependency && other.at === use.at
    any(is_same, uses.found) || push!(uses.found, use)
    return nothing
end

function note_imports!(uses::Uses, code::Expr, at::LineNumberNode)
    code.head === :. && code.args[1] isa Symbol && return push!(uses.imports, code.args[1]::Symbol => at)
    for i in 1:(code.head === :(:) || code.head === :as ? 1 : length(code.args))
        code.args[i] isa Expr && note_imports!(uses, code.args[i]::Expr, at)
    end
end

"""
Find the uses of dependencies in `code`.

`served` are the dependencies for which the method around it is defined. At the top level that is `nothing`.
"""
function find_uses!(uses::Uses, @nospecialize(code), at::LineNumberNode, served::Union{Nothing,Vector{Module}})
    if code isa Symbol
        for owner in owners!(uses, code)
            served !== nothing && owner in served || add_use!(uses, Use(owner, at, false))
        end
    end
    code isa Expr || return nothing
    is_only_docstring(code) && return nothing
    if code.head === :. && length(code.args) == 2 && code.args[1] isa Symbol && code.args[2] isa QuoteNode
        name = (code.args[2]::QuoteNode).value
        name isa Symbol && push!(uses.qualified, code.args[1]::Symbol => name)
    end
    if (package = required_by(code)) !== nothing
        push!(uses.requires, package => at)
        return find_uses!(uses, code.args[1], at, served)
    end
    if served === nothing && (signature = signature_in(code)) !== nothing
        served = dispatched_on!(Module[], uses, signature)
        head = line_of_definition(code, at)
        foreach(owner -> add_use!(uses, Use(owner, head, true)), served)
    end
    for i in (code.head === :kw ? 2 : 1):length(code.args)
        part = code.args[i]
        part isa LineNumberNode && (at = part)
        # Importing a name is no use of it, unless a macro does more with the import.
        is_import = part isa Expr && (part.head === :using || part.head === :import) && code.head !== :macrocall
        is_import ? note_imports!(uses, part::Expr, at) : find_uses!(uses, part, at, served)
    end
    return nothing
end

function uses_in(mod::Module, folder::String, dependencies::Vector{Module})
    uses = Uses(modules_in(mod), dependencies, IdDict{Symbol,Vector{Module}}(), Use[], Pair{String,LineNumberNode}[],
        Pair{Symbol,LineNumberNode}[], Pair{Symbol,Symbol}[])
    pending = String[joinpath(folder, "src")]
    while !isempty(pending)
        path = popfirst!(pending)
        isdir(path) && !islink(path) && append!(pending, readdir(path; join = true))
        endswith(path, ".jl") && isfile(path) || continue
        code = Base.invokelatest(Meta.parseall, read(path, String); filename = path)
        find_uses!(uses, code, LineNumberNode(1, Symbol(path)), nothing)
    end
    return uses
end
