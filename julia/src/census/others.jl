# This package stands for all those of a census. It has a method for each shape, on types that stand for theirs. A
# census is data: its names are only looked up, and only its types are built.
module OtherPackages

const BEFORE = Ref(Base.get_world_counter())
const METHODS = Method[]

"""
Make a call as if this package's methods were not there. They need that, since one of them can match a real call
that has none of this package's types in it, such as a call with an empty tuple.
"""
passed_on(@nospecialize(values::Vector{Any})) =
    Core._apply_iterate(iterate, Base.invoke_in_world, (BEFORE[],), values)

function __init__()
    isempty(METHODS) || (BEFORE[] = METHODS[1].primary_world - 1)
    return nothing
end

function lines_of(name::String)
    include_dependency(joinpath(@__DIR__, name))
    return readlines(joinpath(@__DIR__, name))
end

"""
Return the constant that a line names in Base or a standard library.

The result is `nothing` if this Julia lacks it, and `missing` if it is left out on purpose.
"""
function look_up(line::String)
    path, name = split(line, ' ')
    root, inner... = Symbol.(split(path, '.'))
    project = joinpath(Sys.STDLIB, String(root), "Project.toml")
    # Julia finds an extension only through a manifest, and would take this package's cache for stale.
    isfile(project) && haskey(Base.parsed_toml(project), "extensions") && return missing
    value =
        root === :Base ? Base :
        root === :Core ? Core :
        String(root) in readdir(Sys.STDLIB) ? Base.require(@__MODULE__, root) : nothing
    for step in (inner..., Symbol(name))
        value =
            value isa Module && Base.invokelatest(isdefined, value, step) &&
            Base.invokelatest(isconst, value, step) ?
            Base.invokelatest(getglobal, value, step) : nothing
    end
    return value isa Type || value isa Function ? value : nothing
end

function stand_in(made::IdDict{Any,Any}, @nospecialize(above))
    get!(made, above) do
        body = Base.unwrap_unionall(above)
        name, variables = Symbol(:Their, above === Any ? :Type : body.name.name),
        Symbol[variable.name for variable in body.parameters]
        name = Base.invokelatest(isdefined, @__MODULE__, name) ? Symbol(name, length(made)) : name
        applied(head) = isempty(variables) ? head : Expr(:curly, head, variables...)
        Core.eval(@__MODULE__, Expr(:struct, false, Expr(:<:, applied(name), applied(above)), Expr(:block)))
        Base.invokelatest(getglobal, @__MODULE__, name)
    end
end

struct Anything end

function applied(@nospecialize(head), arguments::Vector{Any})
    open = TypeVar[arguments[i] = TypeVar(:_) for i in eachindex(arguments) if arguments[i] isa Anything]
    return foldr(UnionAll, open; init = Core.apply_type(head, arguments...))
end

function signature_of(shape::String, values::Vector{Any}, made::IdDict{Any,Any})
    stack, variables = Any[], TypeVar[]
    take(count::Int) = splice!(stack, (length(stack) - count + 1):length(stack))
    for word in split(shape, ' ')
        kind, number = word[1], length(word) > 1 ? parse(Int, word[2:end]) : 0
        if kind == '('
            push!(
                variables,
                TypeVar(
                    Symbol(get(("T", "S", "R", "N"), length(variables) + 1, "T$(length(variables))")),
                    take(2)...
                )
            )
            continue
        end
        push!(stack,
            kind == ')' ? UnionAll(pop!(variables), pop!(stack)) :
            kind == 'n' ? values[number + 1]::Type :
            kind == 'f' ? typeof(values[number + 1]::Function) :
            kind == 'o' ? stand_in(made, values[number + 1]::Type) :
            kind == 'a' ? applied(pop!(stack), take(number)) :
            kind == 't' ? applied(Tuple, take(number)) :
            kind == 'u' ? Core.apply_type(Union, take(number)...) :
            kind == 'r' ?
            (
                number == 0 ? Vararg :
                Core.apply_type(Vararg, filter(item -> !(item isa Anything), take(number))...)
            ) :
            kind == 'v' ? variables[number + 1] :
            kind == 'i' ? number : kind == 'b' ? number == 1 : Anything())
    end
    return only(stack)
end

include("defining.jl")

# Find a signature among others. This uses no closure, which Julia would compile anew for each type that it
# captures.
function position_of(@nospecialize(signature), fellows::Vector{Pair{Int,Any}})
    for i in eachindex(fellows)
        ccall(:jl_types_equal, Cint, (Any, Any), fellows[i].second, signature) != 0 && return i
    end
    return nothing
end

"""
Define a method for each shape, with the shape's number as its line. A shape that this Julia cannot have is left
out.
"""
function define_all()
    values, made, signatures =
        Any[look_up(line) for line in lines_of("names")], IdDict{Any,Any}(), Pair{Int,Any}[]
    for (number, shape) in enumerate(lines_of("shapes"))
        try
            signature = Base.invokelatest(signature_of, shape, values, made)
            signature <: Tuple{Any,Vararg{Any}} && Base.unwrap_unionall(signature) isa DataType &&
                push!(signatures, Pair{Int,Any}(number, signature))
        catch problem
            problem isa InterruptException && rethrow()
        end
    end
    BEFORE[] = Base.get_world_counter()
    same, templates, by_call = Int[], Dict{Tuple{Int,Bool},Core.CodeInfo}(), Dict{Any,Vector{Pair{Int,Any}}}()
    for (number, signature) in signatures
        items = Base.unwrap_unionall(signature).parameters
        fellows = get!(
            () -> Pair{Int,Any}[],
            by_call,
            (items[1] isa DataType ? items[1].name : nothing, length(items))
        )
        # A package may not overwrite a method, so a shape that is here already only gets its number noted.
        twin = position_of(signature, fellows)
        twin === nothing || (push!(same, number, fellows[twin].first); continue)
        method = has_method(signature) ? nothing : try
            define!(templates, signature, number)
        catch
            ; nothing
        end
        method === nothing || (push!(METHODS, method); push!(fellows, Pair{Int,Any}(number, signature)))
    end
    missing_names = Int[i - 1 for i in eachindex(values) if values[i] === nothing]
    return "{\"twins\":[$(join(same, ','))],\"missing\":[$(join(missing_names, ','))],\"methods\":$(length(METHODS))}"
end

"What became of the shapes, as JSON."
const OUTCOME = define_all()

end
