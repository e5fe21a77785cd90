# The body of a script's startup package. `PLAN` has an action for each statement:
#
#   :load      A `using` or an `import`.
#   :define    Evaluated while precompiling, so that its code is cached. It only defines functions, types or a fixed constant.
#   :call      Made the body of a function, so that its loops and closures are cached. It runs when the script does.
#   :evaluate  Evaluated as it is, when the script runs.
#   :preamble  Has been evaluated in Main by start.jl, before the packages were loaded.

module var"#script" end
const Script = hash_as_main!(var"#script")

# The signatures name packages that are not direct dependencies.
module Loaded end

function name_loaded_modules()
    for mod in Base.loaded_modules_array()
        Base.invokelatest(isdefined, Loaded, nameof(mod)) || Core.eval(Loaded, :(const $(nameof(mod)) = $mod))
    end
end

function text_of(file::String)
    at = findfirst(==(file), PLAN.files)
    return at === nothing ? nothing : read(joinpath(@__DIR__, "..", "..", "copies", "script-$at"), String)
end

"A type's text, as Julia printed it for the script in Main. `closures` has this module's name for each of Main's."
function evaluate_type(text::AbstractString, closures = Dict{Symbol,Symbol}(), skipped = Set{Symbol}())
    function moved(code)
        code isa Expr || return code
        # The runtime prints a character by its bits.
        Meta.isexpr(code, :call, 2) && code.args[1] === :Char && code.args[2] isa UInt32 && return reinterpret(Char, code.args[2])
        (code.head === :. && code.args[1] === :Main) || return Expr(code.head, map(moved, code.args)...)
        name = code.args[2].value
        name = startswith(String(name), '#') ? closures[name] : name
        return name in skipped ? error("$name is compiled at run time") : getglobal(Script, name)
    end
    return Core.eval(Loaded, Base.invokelatest(moved, Meta.parse(text)))
end

struct Step
    action::Symbol
    code::Any
    names::Vector{Symbol}
    places::Vector{LineNumberNode}
end

function prepare(number::Int, statement::Statement, decision)
    code, place = statement.code, statement.places[end]
    if decision.type !== nothing
        name, value = constant_parts(code)
        Core.eval(Script, :(global $name::$(evaluate_type(decision.type))))
        code = :($name = $value)
    end
    if decision.action in (:load, :define)
        Core.eval(Script, Expr(:toplevel, place, code))
    elseif decision.action === :call
        code = Core.eval(Script, as_function(Symbol("#statement", number), code, place, decision.names))
    elseif decision.action === :evaluate
        foreach(name -> Core.eval(Script, Expr(:global, name)), intersect(decision.names, PLAN.shadowing))
    end
    return Step(decision.action, code, decision.names, statement.places)
end

const STEPS, SKIPPED = Step[], Set{Symbol}()

all_names() = Base.invokelatest(names, Script; all = true)

foreach(name -> Core.eval(Script, :(global $name::$Any)), PLAN.globals)
for (number, statement) in enumerate(isempty(PLAN.steps) ? Statement[] : statements!(Statement[], text_of, PLAN.files[1]))
    name_loaded_modules()
    before = all_names()
    push!(STEPS, Base.invokelatest(prepare, number, statement, PLAN.steps[number]))
    PLAN.steps[number].waits && !CONSTANTS_INVALIDATE && union!(SKIPPED, setdiff(all_names(), before))
end
name_loaded_modules()

let places = Dict(place => name for (name, place) in closure_places(Script))
    closures = Dict{Symbol,Symbol}(name => places[place] for (name, place) in PLAN.closures if haskey(places, place))
    file = joinpath(@__DIR__, "signatures.txt")
    include_dependency(file)
    for line in eachline(file)
        try
            precompile(evaluate_type(line, closures, SKIPPED))
        catch problem
            @debug "This signature is not cached" line problem
        end
    end
    foreach(step -> step.action === :call && !(nameof(step.code) in SKIPPED) && precompile(step.code, ()), STEPS)
end

const GENERATED = Core.TypeName[
    Base.typename(getglobal(Script, name)) for name in all_names() if startswith(String(name), '#') && isdefined(Script, name) && getglobal(Script, name) isa Type]

const ADOPTED = Symbol[]

"Let Main have the functions, types and constants that a statement has defined, so that they print and serialize as its own."
function adopt(names::Vector{Symbol})
    for name in names
        (isdefined(Script, name) && isconst(Script, name)) || continue
        value = getglobal(Script, name)
        type = value isa Function ? typeof(value) : value isa Type ? Base.unwrap_unionall(value) : nothing
        type isa DataType && type.name.module === Script && move_to_main!(type.name)
        name in ADOPTED || Core.eval(Main, Expr(:const, Expr(:(=), name, QuoteNode(value))))
        push!(ADOPTED, name)
    end
end

function take(step::Step)
    step.action === :load && Core.eval(Main, step.code)
    step.action === :call && return Base.invokelatest(step.code)
    step.action === :evaluate && Core.eval(Script, Expr(:toplevel, step.places[end], step.code))
    if step.action === :preamble
        foreach(name -> isdefined(Main, name) && setglobal!(Script, name, getglobal(Main, name)), step.names)
    else
        Base.invokelatest(adopt, step.names)
    end
    return nothing
end

function run_steps()
    for step in STEPS
        try
            Base.invokelatest(take, step)
        catch problem
            rethrow(foldr((place, inner) -> LoadError(String(place.file), place.line, inner), step.places; init = problem))
        end
    end
    Base.invokelatest(isdefined, Script, Symbol("#__main_is_entrypoint__#")) || return 0
    return something(Base.invokelatest(Base.invokelatest(getglobal, Script, :main), ARGS), 0)
end

"Run the script, and end Julia as the script would."
function run()
    rename_to_main!(Script)
    foreach(move_to_main!, GENERATED)
    Base.exit_on_sigint(true)
    code = try
        Cint(run_steps())::Cint
    catch
        Base.invokelatest(Base.display_error, Base.scrub_repl_backtrace(current_exceptions()))
        Cint(1)
    end
    exit(code)
end

precompile(run, ())
precompile(take, (Step,))
precompile(adopt, (Vector{Symbol},))
