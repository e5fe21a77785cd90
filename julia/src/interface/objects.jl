# Hand back the real objects behind a report that was recorded in this session.

function tables_of(part::Part)
    finished = getfield(getfield(part, :report), :finished)
    finished === nothing && throw(ArgumentError("this report was recorded in another process, so its methods are " *
        "not in this one. Record it with `@snoopr` in a fresh session."))
    return finished.draft.tables
end

"Return the object in each row of one of the capture's tables."
function objects_of(table::Table)
    objects = Vector{Any}(nothing, length(table.rows))
    for (object, row) in table.index
        objects[row + 1] = object
    end
    return objects
end

"Return the `MethodInstance` in each row of the report's `instances`."
function all_instances(part::Part)
    objects = objects_of(tables_of(part).instances)
    return MethodInstance[objects[row + 1] for row in answer_for(getfield(part, :report)).instances]
end

groups_in(group::Group) = [group]
groups_in(family::Family) = filter(group -> group.id in family.groups, getfield(family, :report).groups)

"Return the rows of a part's invalidated instances, from 0. The direct callers of an invalidated call come first."
instance_rows(step::Step) = Vector{Int}(step.saved)

function instance_rows(part::Union{Group,Family})
    table = getfield(part, :report).instances
    rows = unique!(Int[row for group in groups_in(part) for edge in group.edges for row in edge.dependents])
    seen = Set(rows)
    for row in rows, caller in table[row + 1].callers  # `rows` grows on the way
        caller in seen || (push!(seen, caller); push!(rows, caller))
    end
    return filter!(row -> table[row + 1].lost > 0, rows)
end

"""
    SnoopCollapse.instances(group) -> Vector{Core.MethodInstance}

Return the method instances that a group invalidates, with the direct callers first. For a step, return those that
it saves. The report must come from [`@snoopr`](@ref).

    instance = SnoopCollapse.instances(r.groups[1])[1]
    edit(instance.def)
    code_warntype(instance.specTypes)

Julia forgets an instance's callers when it invalidates it. So give Cthulhu's `ascend` the group, which has them all:

    using Cthulhu
    ascend(r.groups[1])
"""
instances(part::Part) = as_ours(() -> all_instances(part)[instance_rows(part) .+ 1])::Vector{MethodInstance}

cause_rows(step::Step) = Int[step.cuts.deleted; step.cuts.narrowed]
cause_rows(part::Union{Group,Family}) = unique!(Int[row for group in groups_in(part) for row in group.causes])

"""
    SnoopCollapse.causes(group) -> Vector{Method}

Return the methods that cause a group, by being added, overwritten or deleted. For a step, return those that it
deletes or narrows. A cause that is a redefined constant is left out. The report must come from [`@snoopr`](@ref).

    edit(SnoopCollapse.causes(r.groups[1])[1])
"""
function causes(part::Part)
    as_ours() do
        methods, rows = objects_of(tables_of(part).methods), answer_for(getfield(part, :report)).causes
        return Method[methods[rows[at + 1] + 1] for at in cause_rows(part) if rows[at + 1] !== nothing]
    end::Vector{Method}
end

"A row of a group's tree: a method instance or a signature, and the rows that call it. `ascend` walks these."
struct CallTree
    call::Any
    callers::Vector{CallTree}
end

"Return a group's tree. Its root is the invalidated call, or the first cause if there are several calls."
function call_tree(group::Group)
    report, tables = getfield(group, :report), tables_of(group)
    rows = CallTree[CallTree(instance, CallTree[]) for instance in all_instances(group)]
    for (row, instance) in zip(rows, report.instances)
        append!(row.callers, CallTree[rows[at + 1] for at in instance.callers])
    end
    objects, calls = Dict("i" => objects_of(tables.instances), "t" => objects_of(tables.types)), CallTree[]
    for (edge, (kind, row)) in zip(group.edges, answer_for(report).calls[group.rank])
        callers = CallTree[rows[at + 1] for at in edge.dependents]
        length(group.edges) == 1 && haskey(objects, kind) && return CallTree(objects[kind][row + 1], callers)
        # Below the root `ascend` takes only method instances. For any other call, its callers stand in its place.
        kind == "i" ? push!(calls, CallTree(objects[kind][row + 1], callers)) : append!(calls, callers)
    end
    methods = causes(group)
    return CallTree(isempty(methods) ? Tuple{typeof(getglobal),Module,Symbol} : methods[1].sig, calls)
end
