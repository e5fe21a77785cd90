# Whether a statement only defines something, the same at each run. Such a one is evaluated, in a scratch
# module.

"Why a statement has to run when the script does."
struct Stays <: Exception
    why::String
end

"Whether Julia proves that `code` does nothing, and gives the same at each run."
is_fixed(mod::Module, @nospecialize(code)) = has_no_effects(Core.eval(mod, :(() -> $code)))

"Whether the types that `code` names are fixed. A default value is not evaluated until a call."
function has_fixed_types(mod::Module, @nospecialize(code))
    code isa Expr || return true
    has_head(code, :kw, :(=)) && return has_fixed_types(mod, code.args[1])
    is_plain = code.head in (
        :curly,
        :.,
        :where,
        :(<:),
        :(>:),
        :comparison,
        :(::),
        :tuple,
        :parameters,
        :...,
        :meta,
        :block,
        :escape,
        :const,
        :atomic
    )
    return is_plain ? all(part -> has_fixed_types(mod, part), code.args) : is_fixed(mod, code)
end

function has_fixed_signature(mod::Module, @nospecialize(code))
    has_head(code, :call) && return all(part -> has_fixed_types(mod, part), code.args)
    has_head(code, :where) && return has_fixed_signature(mod, code.args[1]) &&
           all(part -> has_fixed_types(mod, part), code.args[2:end])
    return has_head(code, :(::), :escape) ? has_fixed_signature(mod, code.args[1]) : true
end

"""
For code whose macros are expanded. A plain variable counts only if it `is_nested`, in a module or in an
included file.
"""
function is_definition(mod::Module, @nospecialize(code), is_nested::Bool)
    code isa Expr || return !(code isa Symbol) || Base.invokelatest(isdefined, mod, code)
    head, parts = code.head, code.args
    head in (:toplevel, :block) && return all(part -> is_definition(mod, part, is_nested), parts)
    head in (:escape, Symbol("hygienic-scope")) && return is_definition(mod, parts[1], is_nested)
    head in (:meta, :macro, :export, :public, :using, :import) && return true
    is_method(code) && return has_fixed_signature(mod, parts[1])
    head in (:abstract, :primitive) && return all(part -> has_fixed_types(mod, part), parts)
    head === :struct && return has_fixed_types(mod, parts[2]) &&
           all(part -> is_method(part) || has_fixed_types(mod, part), parts[3].args)
    head === :const && return is_definition(mod, parts[1], true)
    head === :(=) || return false
    has_head(parts[1], :curly) && return has_fixed_types(mod, parts[2])
    names = targets(parts[1])
    is_new = !isempty(names) && !any(name -> name in Base.invokelatest(Base.names, mod; all = true), names)
    return is_nested && is_new && has_fixed_types(mod, parts[1]) && is_fixed(mod, parts[2])
end

"As `@enum` does: it makes a type, and is given nothing to run."
function is_type_macro(mod::Module, @nospecialize(code), @nospecialize(expanded))
    is_inert(part) =
        !has_part(inner -> has_head(inner, :call, :macrocall, :string), part) ||
        (has_head(part, :struct) && is_definition(mod, part, false))
    return has_head(code, :macrocall) && all(is_inert, code.args[3:end]) &&
           has_part(part -> has_head(part, :struct, :primitive), expanded)
end

"""
Evaluate `code` in `mod` if all of it is definitions, and else throw `Stays`. A part may have been evaluated
by then.
"""
function define!(mod::Module, @nospecialize(code), file::String, is_nested::Bool = false)
    if has_head(code, :toplevel)
        place = LineNumberNode(1, Symbol(file))
        for part in code.args
            part isa LineNumberNode && (place = part)
            try
                define!(mod, part, file, is_nested)
            catch problem
                is_first = problem isa Stays && is_nested && !startswith(problem.why, "At ")
                rethrow(is_first ? Stays("At $(basename(file)):$(place.line): $(problem.why)") : problem)
            end
        end
    elseif is_docstring(code)
        is_known(name) = startswith(String(name), '@') || Base.invokelatest(isdefined, mod, name)
        all(is_known, mentions(code.args[3])) ||
            throw(Stays("Its docstring needs a value that is set at each run."))
        define!(mod, code.args[4], file, is_nested)
    elseif has_head(code, :module)
        inner = Core.eval(mod, Expr(:module, code.args[1:(end - 1)]..., Expr(:block)))
        define!(inner, Expr(:toplevel, code.args[end].args...), file, true)
    elseif (other = included_file(code, file)) !== nothing
        define!(mod, parse_file(other), other, true)
    else
        :__init__ in mentions(code) && throw(Stays("A package would call its __init__ as it loads."))
        expanded = Base.invokelatest(macroexpand, mod, code)
        is_it =
            Base.invokelatest(is_definition, mod, expanded, is_nested) ||
            Base.invokelatest(is_type_macro, mod, code, expanded)
        is_it || throw(Stays("Julia cannot prove that it does nothing else, and is the same at each run."))
        Core.eval(mod, expanded)
    end
    return nothing
end

# Interpreting a walk over all methods would take seconds, and a submodule would be interpreted too.
const Methods = Module()
Base.include(Methods, joinpath(@__DIR__, "..", "internals", "method_tables.jl"))

# Those that were added after `world`, in `mod` or in any loaded module.
@eval Methods function since(world::UInt, mod::Module)
    found = Method[]
    Base.get_world_counter() == world ||
        each_method(method -> method.primary_world > world && push!(found, method), mod)
    return found
end

"Whether every call with this signature has a function or a type of `mod` whose name is not among the `used`."
function needs_unused(@nospecialize(type), mod::Module, used::Set{Symbol})::Bool
    type isa UnionAll && return needs_unused(type.body, mod, used)
    type isa TypeVar && return needs_unused(type.ub, mod, used)
    type isa Union && return needs_unused(type.a, mod, used) && needs_unused(type.b, mod, used)
    type isa DataType || return false
    name = Symbol(replace(String(type.name.name), r"^#" => ""))
    return (is_within(type.name.module, mod) && !(name in used)) ||
           any(part -> needs_unused(part, mod, used), collect(type.parameters))
end
