# Which of a script's statements move into a package. Each gets one of these actions:
#
#   :preamble  Stays in Main, ahead of the package: it comes before a `using`, and may set ENV or the project.
#   :define    Moves, and is evaluated while the package precompiles.
#   :call      Has a loop or a closure, so it moves into a function, which the script calls in its turn.
#   :run       Stays in the script, and runs in the package's module.

"""
`globals` are those that a :call assigns. `why` is for a definition that stays. A constant that `is_typed`
becomes a typed global.
"""
Base.@kwdef struct Decision
    action::Symbol
    globals::Vector{Symbol} = Symbol[]
    why::Union{Nothing,String} = nothing
    is_typed::Bool = false
end

Base.@kwdef mutable struct Split
    file::String
    mod::Module
    typed::Vector{Symbol}                       # the variables to which the script gives a type
    decisions::Vector{Decision} = Decision[]
    moved::Vector{Set{Symbol}} = Set{Symbol}[]  # the names in each statement that has moved
    own::Set{Symbol} = Set{Symbol}()            # those that they define
    used::Set{Symbol} = Set{Symbol}()           # the names in all code that can have run so far
    called::Set{Symbol} = Set{Symbol}()         # those that a statement which stays has called
    loaded::Set{Symbol} = Set{Symbol}()
    declarations::Vector{Pair{Symbol,String}} = Pair{Symbol,String}[]
    has_run::Bool = false
    defines_late::Bool = false                  # whether a statement that stays can add methods
end

"The scratch module has more in it than the package will, so the split starts again."
struct Again <: Exception end

"No patch could keep the script's meaning."
struct Refusal <: Exception
    why::String
end

const EVALUATES = (:eval, :include, :include_string, Symbol("@eval"))

can_evaluate(names::Set{Symbol}) = any(in(names), EVALUATES)

function own_names(mod::Module)
    all = Base.invokelatest(names, mod; all = true)
    return Set{Symbol}(
        name for name in all if !occursin('#', String(name)) && name !== nameof(mod) && !(name in EVALUATES)
    )
end

is_new_package(split::Split, name::Symbol) =
    !(name in split.loaded) &&
    !Base.in_sysimage(something(Base.identify_package(String(name)), Base.PkgId("")))

"Code that runs can reach every definition that shares one of the script's own names with it, and so on."
function note_run!(split::Split, names::Set{Symbol})
    union!(split.used, names, can_evaluate(names) ? split.own : ())
    while (
        next = findfirst(
            moved -> !issubset(moved, split.used) && !isdisjoint(intersect(moved, split.own), split.used),
            split.moved
        )
    ) !== nothing
        union!(split.used, split.moved[next])
    end
    split.defines_late |= can_evaluate(split.used)
end

"""
Move a statement, or throw `Stays`. It is then evaluated earlier than it was, so no code that has run may be
able to tell.
"""
function move!(split::Split, statement::Statement, whole, earlier::Vector{Method})
    split.has_run && any(name -> is_new_package(split, name), packages_named(whole)) &&
        throw(Stays("The package would load before the code above has run."))
    before = own_names(split.mod)
    split.defines_late &&
        has_part(part -> has_head(part, :const) && has_part(inner -> has_head(inner, :call), part), whole) &&
        throw(Stays("It may call a method that is defined as the script runs."))
    is_again(part) =
        has_head(part, :struct, :abstract, :primitive, :module) && any(in(before), assigned(part).constants)
    has_part(is_again, bare(statement.code)) && throw(Stays("It defines a name again."))
    world = Base.get_world_counter()
    define!(split.mod, statement.code, split.file)
    methods = filter(
        method -> is_within(method.module, split.mod),
        Base.invokelatest(Methods.since, world, split.mod)
    )
    names = setdiff(own_names(split.mod), before)
    for name in intersect(names, split.used)
        throw(Stays("The code above can have used the name $name."))
    end
    for method in methods
        needs_unused(method.sig, split.mod, split.used) ||
            throw(Stays("The code above can have called $(method.name) without this method."))
        any(other -> other.sig == method.sig, earlier) &&
            throw(Stays("It overwrites a method of $(method.name), which a package may not."))
        push!(earlier, method)
    end
    union!(split.own, names)
    union!(split.loaded, packages_named(whole))
    isempty(names) && isempty(methods) || push!(split.moved, union(mentions(whole), names))
    note_run!(split, Set{Symbol}())
end

"""
Declare a global in the package, so that assigning it at run time invalidates nothing. Says whether that can
be done.
"""
function declare!(split::Split, name::Symbol, type::Union{Nothing,String})
    any(pair -> pair.first === name, split.declarations) && return true
    # It would hide a function that the code above has called.
    (name in split.own || (name in split.called && Base.invokelatest(isdefined, split.mod, name))) &&
        return false
    text = type === nothing ? String(name) : "$name::$type"
    try
        Core.eval(split.mod, Meta.parse("global $text"))
    catch
        return false
    end
    push!(split.declarations, name => text)
    return true
end

"""
The type of `const NAME = …` as text, if a global of that type is as fast. A number is not: it can be a type's
parameter.
"""
function constant_type(split::Split, @nospecialize(code))
    (has_head(code, :const) && code.args[1].args[1] isa Symbol && !split.defines_late) || return nothing
    try
        type = only(
            Base.invokelatest(Base.return_types, Core.eval(split.mod, :(() -> $(code.args[1].args[2]))), ())
        )
        (isconcretetype(type) && !isbitstype(type) && !(type <: Union{Type,Function,Symbol,Module})) ||
            return nothing
        text = Base.invokelatest(sprint, show, type; context = :module => split.mod)
        return Core.eval(split.mod, Meta.parse(text)) === type ? text : nothing
    catch
        return nothing
    end
end

"Whether a statement compiles at the top level, and means the same in a function that declares its globals."
function fits_function(split::Split, @nospecialize(expanded), found::Assigned)
    compiles(part) = has_head(part, :for, :while, :(->), :do, :generator, :function)
    is_top_level(part) = has_head(
        part,
        :const,
        :struct,
        :abstract,
        :primitive,
        :module,
        :macro,
        :using,
        :import,
        :export,
        :toplevel,
        :isdefined
    )
    (
        has_part(compiles, expanded) && !has_part(is_top_level, bare(expanded)) &&
        !can_evaluate(mentions(expanded))
    ) || return false
    # At the top level an inner scope has a variable of its own, where in a function it would assign the
    # global.
    (
        isempty(found.constants) && issubset(intersect(found.outer, found.inner), found.declared) &&
        isdisjoint(found.outer, split.typed)
    ) || return false
    has_part(
        part ->
            has_head(part, :global, :local) &&
            any(inner -> is_method(inner) || has_head(inner, :(::)), part.args),
        expanded
    ) && return false
    declared = isempty(found.outer) ? nothing : Expr(:global, found.outer...)
    return !has_head(Meta.lower(Module(), :(() -> ($declared; $(bare(expanded))))), :error)
end

names_main(@nospecialize(part)) = part === :Main || part === Main || (part isa GlobalRef && part.mod === Main)

"The decision for a statement that does not move. `why` is the reason, if it was tried."
function leave!(split::Split, statement::Statement, whole, is_preamble::Bool, why)
    expanded = try
        Base.invokelatest(macroexpand, split.mod, Expr(:block, statement.code.args...))
    catch
        nothing  # its macro is defined as the script runs
    end
    has_part(names_main, expanded) && throw(Refusal("A macro at line $(first_line(statement)) works in Main"))
    found, inside = assigned(something(expanded, whole)), assigned(whole)
    type = is_preamble ? nothing : constant_type(split, bare(statement.code))
    constants = union(found.constants, inside.constants)
    is_declared = Bool[
        declare!(split, name, name in constants ? type : name in split.typed ? nothing : "Any")
        for name in union(constants, found.outer, found.declared, inside.outer)
    ]
    defines = expanded === nothing || has_part(is_method, Expr(:block, whole, expanded))
    is_call =
        !is_preamble && expanded !== nothing && all(is_declared) && !defines &&
        fits_function(split, expanded, found)
    each_part(
        part -> has_head(part, :call) && part.args[1] isa Symbol && push!(split.called, part.args[1]),
        whole
    )
    note_run!(split, union(mentions(whole), mentions(statement.code)))
    split.defines_late |= defines
    split.has_run |= !is_preamble
    is_typed = type !== nothing && all(is_declared)
    is_worth_saying =
        !is_typed && (
            !isempty(constants) || is_method(bare(statement.code)) || whole != statement.code ||
            !isempty(packages_named(whole))
        )
    action = is_preamble ? :preamble : is_call ? :call : :run
    return Decision(; action, globals = found.outer, why = is_worth_saying ? why : nothing, is_typed)
end

first_line(statement::Statement) = first(part for part in statement.code.args if part isa LineNumberNode).line

"Whether a statement can run in Main: it needs nothing that has moved, and defines nothing but variables."
function fits_preamble(split::Split, statement::Statement, whole)
    defines(part) =
        has_head(part, :struct, :abstract, :primitive, :module, :macro, :using, :import) || is_method(part)
    return isdisjoint(mentions(whole), split.own) && !can_evaluate(mentions(statement.code)) &&
           !has_part(defines, whole)
end

"""
One try. `stays` has the statements that are known not to move, with the reasons, and the preamble ends before
`limit[]`. A try that finds either to be wrong mends it, and throws `Again`.
"""
function try_split(
    statements::Vector{Statement},
    file::String,
    name::Symbol,
    stays::Dict{Int,String},
    limit::Ref{Int}
)
    wholes = Any[with_includes(statement.code, file) for statement in statements]
    split, methods =
        Split(; file, mod = Module(name), typed = reduce(vcat, map(typed_names, wholes); init = Symbol[])),
        Method[]
    Core.eval(
        split.mod,
        :(include(file) = Base.include($(split.mod), file); eval(code) = Core.eval($(split.mod), code))
    )
    last_load, seen = 0, Symbol[]
    for at in 1:min(length(statements), limit[] - 1)
        any(name -> !(name in seen) && is_new_package(split, name), packages_named(wholes[at])) &&
            (last_load = at)
        append!(seen, packages_named(wholes[at]))
    end
    for (at, statement) in enumerate(statements)
        why = get(stays, at, nothing)
        if why === nothing
            names, world = own_names(split.mod), Base.get_world_counter()
            why = try
                move!(split, statement, wholes[at], methods)
                push!(split.decisions, Decision(action = :define))
                continue
            catch problem
                problem isa InterruptException && rethrow()
                problem isa Stays ? problem.why : "It needs what is set only as the script runs."
            end
            stays[at] = why
            has_left_something(split.mod, names, world) && throw(Again())
        end
        if at < last_load && !fits_preamble(split, statement, wholes[at])
            limit[] = at
            throw(Again())
        end
        push!(split.decisions, leave!(split, statement, wholes[at], at < last_load, why))
    end
    return split
end

has_left_something(mod::Module, names::Set{Symbol}, world::UInt) =
    own_names(mod) != names ||
    any(method -> !startswith(String(method.name), '#'), Base.invokelatest(Methods.since, world, mod))

function split_script(statements::Vector{Statement}, file::String, name::Symbol)
    for statement in statements
        whole = with_includes(statement.code, file)
        has_part(names_main, whole) &&
            throw(Refusal("Line $(first_line(statement)) names Main, or includes a file that does"))
        :Distributed in packages_named(whole) && throw(
            Refusal(
                "Line $(first_line(statement)) loads Distributed, whose workers are sent only Main's functions and variables"
            )
        )
        name in mentions(whole) && throw(Refusal("Line $(first_line(statement)) already has the name $name"))
    end
    stays, limit = Dict{Int,String}(), Ref(typemax(Int))
    while true
        try
            return try_split(statements, file, name, stays, limit)
        catch problem
            problem isa Again || rethrow()
        end
    end
end
