# Reading a script without running any of it, and finding what keeps its own code from being cached at all.

"Why the script must stay whole in Main, where only its packages' code can be cached."
struct Refusal <: Exception
    place::LineNumberNode
    why::String
end

"The name of the modules in which a script's definitions are tried."
const SCRATCH = :SnoopCollapseScratch

refuse(statement::Statement, why::String) = throw(Refusal(statement.places[end], why))

function any_part(test, code)
    test(code) && return true
    return code isa Expr && any(part -> any_part(test, part), code.args)
end

macro_named(name::String) = code -> code === Symbol(name) || code == QuoteNode(Symbol(name))

"The packages that a `using` or an `import` names."
function load_roots(code::Expr)
    root(path) = path.head === :. ? path.args[1] : root(path.args[1])
    return Symbol[root(path) for path in code.args]
end

"Loading one of Julia's own libraries earlier than the script does changes nothing that it could see."
loads_package(code) = is_load(code) && any(name -> !(name in (:Base, :Core) || isdir(joinpath(Sys.STDLIB, String(name)))), load_roots(code))

"The names that an `import` lets the script add methods to."
function imported_names(code::Expr)
    paths = code.args[1].head === :(:) ? code.args[1].args[2:end] : code.args
    return code.head === :import ? Symbol[path.args[end] for path in paths] : Symbol[]
end

"`code` with each macro named by where it is defined, so that it can be expanded in a module that has no names."
function with_macros_found(mod::Module, code)
    (code isa Expr && code.head !== :quote) || return code
    arguments = Any[with_macros_found(mod, part) for part in code.args]
    if code.head === :macrocall && !(arguments[1] isa GlobalRef)
        found = Core.eval(mod, arguments[1])
        arguments[1] = GlobalRef(parentmodule(found), nameof(found))
    end
    return Expr(code.head, arguments...)
end

"Some macros evaluate their arguments as they expand. In a module with only macros, that fails before it has done anything."
function expands_alone(mod::Module, code)
    bare = Module(:Bare, false)
    try
        for name in filter(name -> startswith(String(name), '@') && name !== Symbol("@main"), names(Base))
            isdefined(bare, name) || Core.eval(bare, Expr(:import, Expr(:., :Base, name)))
        end
        macroexpand(bare, with_macros_found(mod, code))
        return true
    catch
        return false
    end
end

function is_definition(code)
    Meta.isexpr(code, (:block, :toplevel)) && return all(is_definition, code.args)
    is_call(left) = Meta.isexpr(left, :call) || Meta.isexpr(left, (:where, :(::))) && is_call(left.args[1])
    return code === nothing || code isa LineNumberNode || Meta.isexpr(code, (:function, :struct, :abstract, :primitive, :meta)) ||
        Meta.isexpr(code, :(=)) && is_call(code.args[1])
end

"`@enum` calls functions as it defines, but on nothing other than its arguments, which have expanded alone."
is_enum(mod::Module, code) = Meta.isexpr(code, :macrocall) && Core.eval(mod, code.args[1]) === getglobal(Base, Symbol("@enum"))

"A statement, what it does, and whether it `only_defines` functions and types."
struct Surveyed
    statement::Statement
    facts::Facts
    only_defines::Bool
end

defined_by(facts::Facts) = union(facts.functions, facts.types, facts.constants, facts.typed, facts.assigned)

"Also gives the names that the script defines though a package or Base has them."
function survey(statements::Vector{Statement})
    mod, found, imported = Module(SCRATCH), Surveyed[], Set{Symbol}()
    for statement in statements
        code = undocumented(statement.code)
        if is_load(code)
            any(in((:., :Main)), load_roots(code)) && refuse(statement, "it loads a module of its own")
            Core.eval(mod, code)
            union!(imported, imported_names(code))
            push!(found, Surveyed(statement, Facts(), false))
            continue
        end
        any_part(part -> Meta.isexpr(part, :module), code) && refuse(statement, "it defines a module")
        any_part(part -> Meta.isexpr(part, :macro), code) && refuse(statement, "it defines a macro, which must run each time")
        any_part(macro_named("@__MODULE__"), code) && refuse(statement, "it asks for its own module")
        Base.invokelatest(expands_alone, mod, code) || refuse(statement, "a macro here runs code as it expands")
        facts = Base.invokelatest(facts_of, mod, code)
        facts.valid || refuse(statement, "Julia cannot read this statement")
        facts.evaluates && refuse(statement, "it uses Main, eval, or an include or a using that only running it would show")
        expanded = macroexpand(mod, code)
        any_part(part -> Meta.isexpr(part, :generated), expanded) && refuse(statement, "it has a generated function, which would run while precompiling")
        setdiff!(facts.functions, imported)
        filter!(name -> !Base.invokelatest(is_others_type, mod, name), facts.functions)
        only_defines = Base.invokelatest(is_enum, mod, code) || is_definition(expanded) && !facts.calls
        push!(found, Surveyed(statement, facts, only_defines))
    end
    own = reduce(union!, (defined_by(item.facts) for item in found); init = Set{Symbol}())
    return found, filter(name -> Base.invokelatest(is_visible, mod, name), own)
end

is_visible(mod::Module, name::Symbol) = isdefined(mod, name)
is_others_type(mod::Module, name::Symbol) = isdefined(mod, name) && getglobal(mod, name) isa Type

"""
How many statements come before the packages can be loaded all at once. They run in Main, as they are, and
so may only assign variables.
"""
function preamble_length(found::Vector{Surveyed})
    runs(item) = !is_load(item.statement.code) && !item.only_defines && !is_literal_constant(item.statement.code)
    last_load = something(findlast(item -> loads_package(item.statement.code), found), 0)
    count = something(findlast(runs, found[1:last_load]), 0)
    for item in found[1:count]
        facts = item.facts
        if length(item.statement.places) > 1 || facts.methods || facts.closures || defined_by(facts) != Set(facts.assigned) || !isempty(facts.typed)
            refuse(found[last_load].statement, "this loads a package after code has run: move it to the top")
        end
    end
    return count
end

is_literal_constant(code) = constant_parts(code) !== nothing && constant_parts(code)[2] isa Union{Number,String,Char,QuoteNode}

"The cached definitions exist from the start. So no code may run while one of them is missing and could be told to be."
function check_order(found::Vector{Surveyed}, shadowing::Set{Symbol})
    defined, mentioned, has_run = Set{Symbol}(), Set{Symbol}(), Set{Symbol}()
    asked = reduce(union!, (item.facts.asked for item in found); init = Set{Symbol}())
    used, has_let_out = Set{Symbol}(), false
    for item in found
        facts = item.facts
        fresh = setdiff(defined_by(facts), defined)
        for name in fresh
            is_constant = !(name in facts.assigned)
            is_seen = name in used && is_constant || name in has_run && (name in shadowing || is_constant && name in asked) ||
                is_constant && name in facts.asked || name in shadowing && name in facts.typed
            is_seen && refuse(item.statement, "$name is used before it is defined here")
        end
        union!(defined, fresh)
        union!(mentioned, facts.mentioned)
        item.only_defines && continue
        union!(used, facts.early)
        has_let_out |= !isdisjoint(facts.mentioned, setdiff(defined, fresh))
        union!(has_run, has_let_out ? mentioned : facts.mentioned)
    end
end
