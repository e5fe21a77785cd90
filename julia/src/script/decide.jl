# What the startup package does with each statement of a script. cached.jl says what the actions mean.

"""
`names` are those that the statement defines or, for a `:call`, assigns. With a `type`, its constant becomes a
global of that type. It `waits` if it needs something that is defined only as the script runs.
"""
Base.@kwdef mutable struct Decision
    action::Symbol
    names::Vector{Symbol} = Symbol[]
    type::Union{Nothing,String} = nothing
    waits::Bool = false
    why::Union{Nothing,String} = nothing
end

"""
One pass over a script, which evaluates the definitions that it takes in `mod`. `unseen` has the types, also of
functions, of which no code that ran so far can have met a value: a method for one of them changes no earlier result.
"""
Base.@kwdef mutable struct Pass
    mod::Module = Module(SCRATCH)
    cached::Set{Symbol} = Set{Symbol}()
    own::Set{Symbol}
    late::Set{Symbol} = Set{Symbol}()  # the functions that get a method at run time
    unseen::Base.IdSet{Any} = Base.IdSet{Any}()
    defines_later::Bool = false  # whether some method is left to run time
    has_let_out::Bool = false
    earlier::Vector{Method} = Method[]  # before 1.12 a method that is overwritten leaves its table
    added::Vector{Any} = Any[]   # for each cached definition: its number, its worlds, and what was unseen then
end

function type_name(@nospecialize(type))
    type isa TypeVar && return type_name(type.ub)
    body = Base.unwrap_unionall(type)
    return Base.isType(body) ? type_name(body.parameters[1]) : body isa DataType ? body.name : nothing
end

function take_definition!(pass::Pass, number::Int, item::Surveyed)
    world, names = Base.get_world_counter(), setdiff(defined_by(item.facts), pass.cached)
    for name in intersect(item.facts.functions, pass.cached)
        append!(pass.earlier, Base.invokelatest(() -> methods(getglobal(pass.mod, name))))
    end
    Core.eval(pass.mod, Expr(:toplevel, item.statement.places[end], item.statement.code))
    union!(pass.cached, names)
    for name in setdiff(names, item.facts.constants)
        value = Base.invokelatest(getglobal, pass.mod, name)
        push!(pass.unseen, type_name(value isa Type ? value : typeof(value)))
    end
    item.only_defines && push!(pass.added, (number, (world + 1):Base.get_world_counter(), copy(pass.unseen)))
    return Decision(; action = :define, names = sort!(collect(names)))
end

"The number of the first cached definition with a method that earlier code could have called, or `nothing`. The pass's methods are deleted."
function first_too_early(pass::Pass)
    methods, found = Method[], Int[]
    each_method(method -> method isa Method && method.module === pass.mod && push!(methods, method), pass.mod)
    for method in methods, (number, worlds, unseen) in pass.added
        is_new(name) = name !== nothing && (name in unseen || name.module === pass.mod && occursin(r"^#.*#", String(name.name)))
        method.primary_world in worlds || continue
        # A package that overwrites a method cannot be precompiled.
        overwrites = any(other -> other.primary_world < method.primary_world && other.sig == method.sig, [methods; pass.earlier])
        (overwrites || !any(is_new ∘ type_name, Base.unwrap_unionall(method.sig).parameters)) && push!(found, number)
    end
    foreach(method -> try Base.delete_method(method) catch end, methods)  # one that was overwritten is gone already
    return isempty(found) ? nothing : minimum(found)
end

"A value of such a type can be a type's parameter, and code may rely on knowing it to be quick."
steers_inference(type) = type <: Union{Symbol,Type,Tuple,NamedTuple,Function} || isbitstype(type) && !(type <: AbstractFloat)

function decide_constant!(pass::Pass, number::Int, item::Surveyed, name::Symbol, value)
    action = pass.defines_later || name in pass.cached ? nothing : try Core.eval(pass.mod, :(() -> $value)) catch; nothing end
    action === nothing && return nothing
    if Base.invokelatest(is_steady, action) && try Base.invokelatest(action); true catch; false end
        return take_definition!(pass, number, item)
    end
    type = only(Base.invokelatest(Base.return_types, action, ()))
    (isconcretetype(type) && !steers_inference(type) && !occursin('#', runtime_text(type))) || return nothing
    Core.eval(pass.mod, :(global $name::$type))
    return Decision(; action = :evaluate, type = replace(runtime_text(type), Regex("(Main\\.)?$SCRATCH\\.") => "Main."))
end

"Whether a function can do what the statement does: by Julia's lowering of both, each assigns the same globals."
function can_be_called(mod::Module, item::Surveyed, code)
    facts, outside = item.facts, facts_of(mod, code)
    (facts.closures || facts.loops) && !facts.methods && isempty(union(outside.functions, outside.constants, outside.typed)) || return false
    inside = facts_of(mod, as_function(Symbol("#statement"), code, item.statement.places[end], unique(outside.assigned)))
    return inside.valid && sort(inside.assigned) == sort(outside.assigned) && inside.mentioned == outside.mentioned
end

function decide!(pass::Pass, number::Int, item::Surveyed, too_early::Set{Int})
    facts, code, why = item.facts, undocumented(item.statement.code), nothing
    is_load(code) && (Core.eval(pass.mod, code); return Decision(; action = :load))
    if item.only_defines
        is_fixed(name) = name in pass.own ? name in pass.cached : isdefined(pass.mod, name) && isconst(pass.mod, name)
        needed = filter(name -> !Base.invokelatest(is_fixed, name), setdiff(facts.early, defined_by(facts)))
        is_again = !isdisjoint(facts.types, pass.cached) || !isdisjoint(facts.functions, setdiff(pass.late, pass.cached))
        why = !isempty(needed) ? "it needs $(minimum(needed)), which is set as the script runs" :
            number in too_early || is_again ? "defining it earlier could change what other code does" : nothing
        why === nothing && return take_definition!(pass, number, item)
    end
    isempty(facts.types) || refuse(item.statement, "a type is defined here as the script runs")
    isdisjoint(facts.constants, pass.cached) || refuse(item.statement, "a constant is defined again here")
    parts = constant_parts(item.statement.code)
    decision = parts === nothing ? nothing : decide_constant!(pass, number, item, parts...)
    decision !== nothing && decision.action === :define && return decision
    decision = something(decision, Decision(; action = :evaluate, names = sort!(collect(union(facts.functions, facts.constants)))))
    decision.type === nothing || (code = Expr(:(=), parts...))
    if Base.invokelatest(can_be_called, pass.mod, item, code)
        decision.action, decision.names = :call, decision.type === nothing ? unique(facts.assigned) : unique([parts[1]; facts.assigned])
    elseif facts.methods
        decision.why = "This method is compiled at each run: " * something(why, "it is defined as the script runs") * "."
    end
    foreach(name -> name in pass.cached || decision.type !== nothing || Core.eval(pass.mod, Expr(:global, name)), union(facts.functions, facts.constants))
    union!(pass.late, facts.functions)
    pass.defines_later |= facts.methods
    # Once a value of the script's is out, any later code may call it: through a variable, or a package that holds it.
    pass.has_let_out |= !isdisjoint(facts.mentioned, pass.cached) || !isdisjoint(setdiff(facts.mentioned, defined_by(facts)), pass.own)
    pass.has_let_out && empty!(pass.unseen)
    return decision
end

"Note the statements that need what exists only at run time, and the constants that cost cached functions their code."
function note_waiting!(decisions::Vector{Decision}, found::Vector{Surveyed})
    late = Set{Symbol}()
    for (decision, item) in zip(decisions, found)
        (decision.action === :define || decision.type !== nothing) && continue
        union!(late, item.facts.constants, item.facts.typed, item.facts.functions)
        for name in union(item.facts.constants, item.facts.typed)
            readers = [other for reader in found if reader.only_defines && name in reader.facts.mentioned for other in reader.facts.functions]
            isempty(readers) ||
                (decision.why = "$name is set at each run, so $(first(readers)), which reads it, is compiled at each run. Pass it as an argument.")
        end
    end
    while true
        at = findfirst(i -> !decisions[i].waits && !isdisjoint(found[i].facts.mentioned, late), eachindex(found))
        at === nothing && return decisions
        decisions[at].waits = true
        union!(late, found[at].facts.functions)
    end
end

"A decision for each statement, and the script's plain globals. Throws a `Refusal` if its own code cannot be cached."
function decide(statements::Vector{Statement})
    found, shadowing = survey(statements)
    can_pass_for_main() || refuse(statements[1], "this Julia's modules are not known to the recorder")
    preamble = preamble_length(found)
    check_order(found, shadowing)
    own = reduce(union!, (defined_by(item.facts) for item in found); init = Set{Symbol}())
    fixed = reduce(union!, (union(item.facts.typed, item.facts.constants, item.facts.functions, item.facts.types) for item in found); init = Set{Symbol}())
    globals, too_early = sort!(collect(setdiff(own, fixed))), Set{Int}()
    while true
        pass = Pass(; own)
        foreach(name -> Core.eval(pass.mod, :(global $name::$Any)), globals)
        decisions = Decision[
            number <= preamble && !is_load(item.statement.code) ? Decision(; action = :preamble, names = unique(item.facts.assigned)) :
                Base.invokelatest(decide!, pass, number, item, too_early)
            for (number, item) in enumerate(found)]
        wrong = Base.invokelatest(first_too_early, pass)
        wrong === nothing && return note_waiting!(decisions, found), globals, preamble, shadowing
        push!(too_early, wrong)
    end
end
