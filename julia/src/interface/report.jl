# The report and its parts, as Julia values. They hold the command's JSON, and compute nothing themselves.

"""
    Report

What a recording invalidated, and why. [`@snoopr`](@ref) and [`analyze`](@ref) return one, and it displays as the
collapsed report.

Its properties are the fields of the report's JSON, which `propertynames` lists. The most useful are these:

- `summary.lost`: how many method instances were invalidated.
- `groups`: the invalidated calls that have the same causes, as [`Group`](@ref)s. The largest comes first.
- `plan`: the edits that save most, as [`Step`](@ref)s.

As in the JSON, a number that stands for a row of another table counts from 0. So the first cause of a group `g` is
`r.causes[g.causes[1] + 1]`.
"""
mutable struct Report
    # This is `nothing` if another process made the recording.
    const finished::Union{Nothing,Finished}
    # The capture's file, once it has been written. It never changes after that.
    capture::Union{Nothing,String}
    # The command's answer to `Fields`, once it has been asked.
    answer::Union{Nothing,Fields}
end

"A part of a report that displays itself. Its properties are the fields of its JSON."
abstract type Part end

"""
    Group

The invalidated calls that have the same causes, as in `r.groups[1]`. It displays those causes, and the tree of the
code that they invalidate. Its properties include `title`, `lost` and `id`. See also [`instances`](@ref) and
[`causes`](@ref).
"""
struct Group <: Part
    report::Report
    fields::Fields
end

"The groups whose causes one loop generates, as in `r.families[1]`. A report shows them as one row, such as `f1`."
struct Family <: Part
    report::Report
    fields::Fields
end

"""
    Step

One edit of the plan, as in `r.plan[1]`. It displays the lines to change, and the code that this saves. Its
properties include `at.file`, `at.line`, `advice` and `saves`.
"""
struct Step <: Part
    report::Report
    fields::Fields
end

"The calls that lead from each cause to one function. [`why`](@ref) returns this, and it is there to be displayed."
struct Why
    report::Report
    name::String
end

"Return the path of a report's capture. For a recording of this session, the first call searches for call sites."
function capture_of(report::Report)
    if getfield(report, :capture) === nothing
        path = joinpath(mktempdir(), "capture")
        as_ours(() -> write_finished(path, getfield(report, :finished)::Finished, DEFAULT_SITE_SECONDS, nothing))
        setfield!(report, :capture, path)
    end
    return getfield(report, :capture)::String
end

function answer_for(report::Report)
    if getfield(report, :answer) === nothing
        setfield!(report, :answer, as_ours(() -> with_parts!(ask("Fields", "capture" => json(capture_of(report))), report)))
    end
    return getfield(report, :answer)::Fields
end

"Replace the JSON of each group, family and step by a value that displays itself."
function with_parts!(answer::Fields, report::Report)
    fields = answer.report::Fields
    names, values = getfield(fields, :names), getfield(fields, :values)
    values[findfirst(==(:groups), names)] = Group[Group(report, each) for each in fields.groups]
    values[findfirst(==(:families), names)] = Family[Family(report, each) for each in fields.families]
    values[findfirst(==(:plan), names)] = Step[Step(report, each) for each in fields.plan]
    return answer
end

Base.getproperty(report::Report, name::Symbol) = getproperty(answer_for(report).report::Fields, name)
Base.propertynames(report::Report, private::Bool = false) = propertynames(answer_for(report).report::Fields)

Base.getproperty(part::Part, name::Symbol) = getproperty(getfield(part, :fields), name)
Base.propertynames(part::Part, private::Bool = false) = propertynames(getfield(part, :fields))

"""
    SnoopCollapse.why(report, f)

Show the calls that lead from each cause to an invalidated function, each with its line. `f` is a function, a type,
a `Method`, or a string such as `"lineplot"` or `"plot.jl:270"`.
"""
why(report::Report, name::AbstractString) = Why(report, name)
why(report::Report, method::Method) = Why(report, string(method.file, ":", method.line))

function why(report::Report, @nospecialize(f::Union{Function,Type}))
    as_ours() do
        # The report knows a function by the module of each method, and other modules can add methods.
        modules = unique(Module[method.module for method in methods(f)])
        prefix = length(modules) == 1 ? join(fullname(modules[1]), ".") * "." : ""
        return Why(report, prefix * String(nameof(f)))
    end
end

"Return the word by which `snoopcollapse show` knows a part."
key_of(group::Group) = string(group.rank)
key_of(family::Family) = family.id::String
key_of(step::Step) = "step-$(step.number)"

"Return the command that shows something, its report, and the word that names it there."
view_of(report::Report) = "report", report, ""
view_of(part::Part) = "show", getfield(part, :report), key_of(part)
view_of(found::Why) = "why", found.report, found.name
