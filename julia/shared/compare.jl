# Compare some methods of a package with their fallbacks, on the arguments that the tests or the workload
# pass. Each call gets its method's result; the fallback runs on a copy of the arguments.
module SnoopCollapseCompare

include("reply.jl")
include("../src/internals/method_tables.jl")
include("../src/internals/intercepting.jl")

const MOST_PER_TYPE = 200

mutable struct Tally
    const calls::IdDict{Any,Int}  # by the arguments' types
    difference::String  # by types alone, which may be saved
    values::String      # the same with the values, for the terminal
end

"""
Return whether two values have the same types and contents. Once `many` parts have been compared, the rest are
taken to be alike.
"""
function is_alike(@nospecialize(a), @nospecialize(b), many::Base.RefValue{Int})
    (a === b || (many[] -= 1) < 0) && return true
    typeof(a) === typeof(b) && !isprimitivetype(typeof(a)) && !(a isa Union{Type,Module,Symbol,String}) ||
        return false
    a isa Union{AbstractDict,AbstractSet,BigInt,BigFloat} && return isequal(a, b)
    a isa DenseArray && nfields(a) <= 2 && parentmodule(typeof(a)) === Core &&
        return size(a) == size(b) && all(
            i -> isassigned(a, i) == isassigned(b, i) && (!isassigned(a, i) || is_alike(a[i], b[i], many)),
            1:length(a)
        )
    return all(
        i ->
            isdefined(a, i) == isdefined(b, i) &&
            (!isdefined(a, i) || is_alike(getfield(a, i), getfield(b, i), many)),
        1:nfields(a)
    )
end

function outcome(side::Symbol, method, values::Vector{Any})
    try
        method === nothing && throw(MethodError(values[1], Tuple(values[2:end])))
        return true, task_local_storage(() -> run_method(method, values), :snoopcollapse_side, side)
    catch problem
        problem isa InterruptException && rethrow()
        return false, problem
    end
end

brief(@nospecialize(value)) = first(join(split(try
    repr(value; context = :limit => true)
catch
    ; string(typeof(value))
end), " "), 60)

described((returned, value)) =
    returned ? "return $(brief(value))::$(first(string(typeof(value)), 40))" :
    "throw a $(nameof(typeof(value)))"

"""
Return the name of a value's type, without its parameters. Those can be the user's data, and so can the name of a
type in Main.
"""
type_name(@nospecialize(value)) =
    Base.moduleroot(parentmodule(typeof(value))) === Main ? "::…" : "::$(nameof(typeof(value)))"

function compare(tally::Tally, method::Method, without::UInt, values::Vector{Any})
    side = get(task_local_storage(), :snoopcollapse_side, nothing)
    side === :new && return run_method(something(method_in(without, values), method), values)
    types = Tuple{map(Core.Typeof, values)...}
    is_wanted =
        side === nothing && isempty(tally.difference) && get(tally.calls, types, 0) < MOST_PER_TYPE &&
        !any(value -> value isa Union{IO,Ptr,Task,Channel}, values)
    copies = is_wanted ? task_local_storage(() -> (
        try
            deepcopy(values)
        catch
            ; nothing
        end
    ), :snoopcollapse_side, :old) : nothing
    copies === nothing && return run_method(method, values)
    old, new = outcome(:old, method, values), outcome(:new, method_in(without, values), copies)
    task_local_storage(:snoopcollapse_side, :old) do
        tally.calls[types] = get(tally.calls, types, 0) + 1
        is_same =
            old[1] == new[1] &&
            (old[1] ? is_alike(old[2], new[2], Ref(100_000)) : typeof(old[2]) === typeof(new[2]))
        is_same && is_alike(values, copies, Ref(100_000)) && return
        call = "$(method.name)($(join(map(brief, values[2:end]), ", ")))"
        tally.values =
            is_same ? "$call would leave its arguments in another state." :
            "$call would $(described(new)), and not $(described(old))."
        outcome_differs = old[1] ? (new[1] ? "return something else" : "throw") : new[1] ? "no longer throw" : "throw another error"
        tally.difference =
            "$(method.name)($(join(map(type_name, values[2:end]), ", "))) would " *
            (is_same ? "leave its arguments in another state." : outcome_differs * ".")
    end
    return old[1] ? old[2] : throw(old[2])
end

"""
Begin to compare the methods that the setting `compared` in `folder` lists with their fallbacks. When Julia exits,
the file `answer` there gets a tally for each.
"""
function start(folder::String, package::Base.PkgId, answer::String)
    root = pkgdir(Base.require(package))
    field(entry, name) = read(joinpath(folder, entry, name), String)
    places = [
        (field(entry, "line"), field(entry, "name"), field(entry, "file")) for
        entry in eachline(joinpath(folder, "compared"))
    ]
    tallies, found = [Tally(IdDict{Any,Int}(), "", "") for _ in places], Pair{Method,Int}[]
    numbers = Dict(
        (parse(Int, line), Symbol(name), Symbol(normpath(root, file))) => i for
        (i, (line, name, file)) in enumerate(places)
    )
    each_method(
        method -> (
            at = get(numbers, (Int(method.line), method.name, method.file), 0);
            at > 0 && push!(found, method => at)
        )
    )
    foreach(pair -> Base.delete_method(pair.first), found)
    without = Base.get_world_counter()
    for (method, at) in found
        intercept(values -> compare(tallies[at], method, without, values), method)
    end
    atexit(
        () -> write(
            joinpath(folder, answer),
            json([(; calls = sum(values(t.calls); init = 0), t.difference, t.values) for t in tallies])
        )
    )
end

end
