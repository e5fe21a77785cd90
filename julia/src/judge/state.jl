# Take a fingerprint of all the data that a package's image would hold. jobs/watch_workload.jl includes this file;
# the recorder does not.

"The types that are not looked into: code, and what is not saved with a package."
const OPAQUE = Union{
    Module,
    Type,
    TypeVar,
    Core.TypeName,
    Core.MethodTable,
    Method,
    Core.MethodInstance,
    Core.CodeInstance,
    Core.CodeInfo,
    GlobalRef,
    Task,
    Symbol
}

"Return a hash of all that can be reached from `root`. It is only good for comparing within one process."
function contents(@nospecialize(root), seen = IdDict{Any,Nothing}())
    number, pending = UInt(0), Any[root]
    while !isempty(pending)
        x = pop!(pending)
        if x isa Ptr || haskey(seen, x)
            continue
        elseif x isa OPAQUE || x isa String || isbits(x)
            number = hash(objectid(x), number)
            continue
        end
        ismutable(x) && (seen[x] = nothing)
        if x isa Union{Dict,IdDict}  # whose tables keep traces of what was taken out again
            number += sum(UInt[contents(entry, seen) for entry in x])
        elseif x isa DenseArray && parentmodule(typeof(x)) === Core
            number = hash(length(x), number)
            append!(pending, Any[x[i] for i in 1:length(x) if isassigned(x, i)])
        elseif x isa Core.SimpleVector
            append!(pending, collect(Any, x))
        else
            append!(pending, Any[getfield(x, i) for i in 1:nfields(x) if isdefined(x, i)])
        end
    end
    return number
end

"Return each global of `root` and of its submodules, as its module and its name."
globals_in(root::Module) = [
    (mod, name) for mod in modules_in(root) for
    name in defined_names(mod) if !(getglobal(mod, name) isa Module)
]

global_name(mod::Module, name::Symbol) = join((fullname(mod)..., name), '.')

"""
Return the values that the package's methods hold in their code, as a method that is defined in a `let` holds its
variables.
"""
function captured_values(root::Module)
    found = Pair{String,Any}[]
    each_method(root) do method
        is_within(method.module, root) && isdefined(method, :roots) &&
            push!(
                found,
                "a variable that " * global_name(method.module, method.name) * " has captured" =>
                    copy(method.roots)
            )
    end
    return found
end

"""
Return a hash of the contents of each global and each captured variable, by its name.

The module `own` is left out, if there is one.
"""
function state_of(root::Module, own::Union{Nothing,Module}, captured::Vector{Pair{String,Any}})
    state = Dict{String,UInt}(
        global_name(mod, name) => contents(getglobal(mod, name)) for
        (mod, name) in globals_in(root) if own === nothing || !is_within(mod, own)
    )
    for (name, values) in captured
        state[name] = hash(contents(values), get(state, name, UInt(0)))
    end
    return state
end

"Return the globals of a workload's own module that still hold data."
function values_kept(own::Module)
    is_code(value) = value === nothing || value isa Union{Type,Enum} || Base.issingletontype(typeof(value))
    return String[
        String(name) for (mod, name) in globals_in(own) if
        Base.isidentifier(name) && !(name in (:eval, :include)) && !is_code(getglobal(mod, name))
    ]
end
