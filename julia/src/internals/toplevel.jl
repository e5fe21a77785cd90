# What a top-level statement does, read from its lowered code.

"""
The names are the module's own globals. `early` ones are read as the statement is evaluated, and not only by the methods
that it defines. It `calls` if that evaluation calls anything but what lowering itself puts in a definition.
"""
Base.@kwdef mutable struct Facts
    mentioned::Set{Symbol} = Set{Symbol}()
    early::Set{Symbol} = Set{Symbol}()
    assigned::Vector{Symbol} = Symbol[]
    constants::Set{Symbol} = Set{Symbol}()
    typed::Set{Symbol} = Set{Symbol}()
    functions::Set{Symbol} = Set{Symbol}()
    types::Set{Symbol} = Set{Symbol}()
    asked::Set{Symbol} = Set{Symbol}()  # by @isdefined
    methods::Bool = false
    closures::Bool = false
    loops::Bool = false
    calls::Bool = false
    evaluates::Bool = false  # it can reach a module's globals or define code by other means than its own text
    valid::Bool = true
end

const OF_DEFINITIONS = (:svec, :Typeof, :typeof, :apply_type, :TypeVar, :UnionAll, :kwftype, :ifelse, :tuple, :getfield, :getproperty,
                        :indexed_iterate, :isdefinedglobal, :_structtype, :_abstracttype, :_primitivetype, :_setsuper!, :_typebody!,
                        :_equiv_typedef, :_defaultctors, :(===))
const EVALUATING = (:Main, :eval, :include, :include_string, :evalfile)

own_name(mod::Module, code) = code isa Symbol ? code : code isa GlobalRef && code.mod === mod ? code.name : nothing
is_generated(name::Symbol) = startswith(String(name), '#')
add_name!(names, name) = name === nothing || is_generated(name) || push!(names, name)

function read_call!(facts::Facts, mod::Module, arguments::Vector{Any}, early::Bool)
    callee = arguments[1]
    name = callee isa GlobalRef && callee.mod in (Core, Base) ? callee.name : nothing
    facts.calls |= early && !(name in OF_DEFINITIONS)
    about = length(arguments) > 2 && arguments[3] isa QuoteNode ? arguments[3].value : nothing
    name === :getproperty && about in EVALUATING && (facts.evaluates = true)
    (about isa Symbol && arguments[2] === mod) || return
    add_name!(facts.mentioned, about)
    name === :setglobal! && add_name!(facts.assigned, about)
    name === :isdefinedglobal && add_name!(facts.asked, about)
    name === :set_binding_type! && length(arguments) > 3 && add_name!(facts.typed, about)
    name in (:_structtype, :_abstracttype, :_primitivetype) && add_name!(facts.types, about)
end

function read_lowered!(facts::Facts, mod::Module, code, early::Bool)
    if code isa Core.CodeInfo
        for (i, statement) in enumerate(code.code)
            facts.loops |= early && (statement isa Core.GotoNode && statement.label <= i || statement isa Core.GotoIfNot && statement.dest <= i)
            read_lowered!(facts, mod, statement, early)
        end
    elseif code isa Core.ReturnNode || code isa Core.GotoIfNot
        read_lowered!(facts, mod, code isa Core.ReturnNode ? code.val : code.cond, early)
    elseif code isa Symbol || code isa GlobalRef
        facts.evaluates |= (code isa Symbol ? code : code.name) in EVALUATING
        add_name!(facts.mentioned, own_name(mod, code))
        early && add_name!(facts.early, own_name(mod, code))
    elseif code === Main || code === Core.eval
        facts.evaluates = true
    elseif code isa Expr
        read_expression!(facts, mod, code, early)
    end
    return facts
end

function read_expression!(facts::Facts, mod::Module, code::Expr, early::Bool)
    head, arguments = code.head, code.args
    head in (:meta, :inbounds, :boundscheck, :loopinfo, :inert, :export, :public) && return
    head in (:error, :incomplete) && return facts.valid = false
    head in (:using, :import, :module) && return facts.evaluates = true
    head === :toplevel && return foreach(part -> read_lowered!(facts, mod, Meta.lower(mod, part), early), arguments)
    name = isempty(arguments) ? nothing : own_name(mod, arguments[1])
    head === :call && read_call!(facts, mod, arguments, early)
    facts.calls |= early && head in (:foreigncall, :cfunction)
    head === :(=) && add_name!(facts.assigned, name)
    head === :const && add_name!(facts.constants, name)
    head === :isdefined && add_name!(facts.asked, name)
    head === :globaldecl && length(arguments) > 1 && add_name!(facts.typed, name)
    if head === :method
        length(arguments) == 1 && add_name!(facts.functions, name)
        length(arguments) == 3 && (arguments[1] === false ? (facts.closures = true) : (facts.methods = true))
    end
    foreach(part -> read_lowered!(facts, mod, part, early && !(head === :method && part isa Core.CodeInfo)), arguments)
end

function facts_of(mod::Module, code)
    facts = read_lowered!(Facts(), mod, Meta.lower(mod, code), true)
    setdiff!(facts.constants, facts.types)
    filter!(name -> !(name in facts.constants || name in facts.types), facts.assigned)
    setdiff!(facts.asked, facts.types)
    return facts
end

"Whether a function with no arguments gives an equal value in any process, and does nothing else."
function is_steady(action)
    effects, compiler = Base.infer_effects(action, ()), Core.Compiler
    return compiler.is_effect_free(effects) && compiler.is_terminates(effects) &&
        (compiler.is_consistent(effects) || compiler.is_inaccessiblememonly(effects))
end
