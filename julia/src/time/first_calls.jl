# Describe what was compiled for the first time, with one row for each method that has its line in the source.

const CALLS_PER_PACKAGE = 20

# A method has a row wherever it is called if it has at least this many specializations, and all but one of them
# together take these seconds and this share of the time.
const MANY_COPIES, NOTABLE_SECONDS, NOTABLE_SHARE = 4, 0.05, 0.05

"""
The `frames` of a run, as `sort_frames` saw them.

`statements` has pairs of numbers: a top-level line of the file `name`, and how much had been inferred before that
line.
"""
struct FirstRun
    sources::Sources
    frames::Vector{Compiling}
    seconds::Vector{Float64}
    outermost::Vector{Int}
    statements::Vector{Int}
    name::String
    source::String
end

method_at(run::FirstRun, i::Int) = run.frames[i].instance.def::Method

"""
Return a method's name as it was written, such as `plot` for `#plot#12`, which is the body of a method with
keywords.
"""
function written_name(method::Method)
    parts = split(String(method.name), '#')
    is_body = length(parts) == 3 && isempty(parts[1]) && !isempty(parts[2]) && !isdigit(parts[2][1])
    return is_body ? Symbol(parts[2]) : method.name
end

"""
A method's name, file and line. Julia makes several methods of one that has keywords or defaults, and they have
this in common.
"""
const Written = Tuple{Symbol,Symbol,Int}
written(method::Method) = (written_name(method), method.file, Int(method.line))

is_keyword_call(method::Method) = parameters(method.sig)[1] === typeof(Core.kwcall)

is_packages(packages::Packages, mod::Module) = packages.list[package_of(packages, mod)].kind == "package"

"Return the instances of the method that has most instances among the frames `members`."
function copies_among(run::FirstRun, members::Vector{Int})
    by_method, most = IdDict{Method,Vector{MethodInstance}}(), MethodInstance[]
    for i in members
        copies, instance = get!(() -> MethodInstance[], by_method, method_at(run, i)), run.frames[i].instance
        any(other -> other === instance, copies) || push!(copies, instance)
        length(copies) > length(most) && (most = copies)
    end
    return most
end

"""
Return the packages' methods whose many specializations take long, counting the code of Julia's that is inferred
for them.
"""
function often_compiled(run::FirstRun)
    holders = zeros(Int, length(run.frames))
    members, seconds = Dict{Written,Vector{Int}}(), Dict{Written,Float64}()
    for (i, frame) in enumerate(run.frames)
        run.outermost[i] > 0 || continue
        is_holder = is_packages(run.sources.packages, method_at(run, i).module)
        holders[i] = is_holder ? i : frame.parent > 0 ? holders[frame.parent] : 0
        holders[i] > 0 || continue
        key = written(method_at(run, holders[i]))
        seconds[key] = get(seconds, key, 0.0) + run.seconds[i]
        is_holder && push!(get!(() -> Int[], members, key), i)
    end
    least, found = max(NOTABLE_SECONDS, NOTABLE_SHARE * sum(run.seconds)), Written[]
    for (key, total) in seconds
        copies = total < least ? 0 : length(copies_among(run, members[key]))
        copies >= MANY_COPIES && total * (1 - 1 / copies) >= least && push!(found, key)
    end
    return found
end

"Return the package of a type that `type` is or has in it, or 0."
function package_named(packages::Packages, @nospecialize(type), depth::Int = 4)::Int
    type isa UnionAll && return package_named(packages, type.body, depth)
    Base.isType(type) && return package_named(packages, type_parameter(type), depth - 1)
    type isa DataType || return 0
    depth > 0 || return 0
    is_packages(packages, type.name.module) && return package_of(packages, type.name.module)
    for i in 1:length(type.parameters)
        found = package_named(packages, type.parameters[i], depth - 1)
        found > 0 && return found
    end
    return 0
end

"""
Return the package whose workload could cache a call. For a method of Julia's, such as `print`, that is the
package of its argument.
"""
function package_for(packages::Packages, instance::MethodInstance)
    mod = (instance.def::Method).module
    named = is_packages(packages, mod) ? 0 : package_named(packages, instance.specTypes)
    return named > 0 ? named : package_of(packages, mod)
end

"""
The first-time compiling of one method.

`heads` are its frames that begin a specialization, and `seconds` has the time of all that was compiled for each.
`body` is the part of that time which went on the method itself.
"""
mutable struct FirstRow
    package::Int
    heads::Vector{Int}
    seconds::Vector{Float64}
    body::Float64
end

"""
Sort the frames into rows. A frame belongs to the nearest method above it that is compiled often, or else to the
outermost call.
"""
function first_rows(run::FirstRun)
    often, rows = often_compiled(run), Dict{Tuple{Int,Written},FirstRow}()
    places = Vector{Tuple{FirstRow,Int}}(undef, length(run.frames))
    for (i, frame) in enumerate(run.frames)
        run.outermost[i] > 0 || continue
        method = method_at(run, i)
        above = run.outermost[i] == i ? nothing : written(method_at(run, places[frame.parent][1].heads[1]))
        if above === nothing || above != written(method) && written(method) in often
            package = package_for(run.sources.packages, frame.instance)
            row = get!(() -> FirstRow(package, Int[], Float64[], 0.0), rows, (package, written(method)))
            push!(row.seconds, 0.0)
            places[i] = (row, length(push!(row.heads, i)))
        else
            places[i] = places[frame.parent]
        end
        row, copy = places[i]
        row.seconds[copy] += run.seconds[i]
        written(method) == written(method_at(run, row.heads[1])) && (row.body += run.seconds[i])
    end
    found = FirstRow[row for row in values(rows) if sum(row.seconds) > 0]
    return found[sortperm(Float64[-sum(row.seconds) for row in found])]
end

"Write a call as its author would, such as `lineplot(…; title, name)`."
function written_call(instance::MethodInstance, is_one::Bool)
    method, types = instance.def::Method, parameters(instance.specTypes)
    is_plain = !is_keyword_call(method) && written_name(method) === method.name
    is_plain && is_one && return call_text(instance.specTypes)
    callee = is_keyword_call(method) ? types[3] : is_plain ? types[1] : nothing
    name = callee isa DataType ? function_name(callee) : nothing
    name === nothing && (name = qualified(method.module, written_name(method), method))
    return name * (is_keyword_call(method) && is_one ? "(…; " * keywords_text(types[2]) * ")" : "(…)")
end

"Return as JSON one method's first-time compiling: its call, its seconds, why no cache had it, and its lines."
function row_json(run::FirstRun, row::FirstRow)
    packages, copies = run.sources.packages, copies_among(run, row.heads)
    costliest = row.heads[argmax(row.seconds)]
    earliest = row.heads[argmin(Int[run.frames[i].position for i in row.heads])]
    instance, method, is_one = run.frames[costliest].instance, method_at(run, costliest), length(copies) == 1
    why = is_one ? why_uncached(packages, instance, run.frames[costliest].parent == 0, run.source) : nothing
    return json_array([
        json(packages.list[row.package].name), json(written_call(instance, is_one)), json(sum(row.seconds)),
        json(why), line_json(run.sources, method.module, method.file, Int(method.line)),
        user_line_json(run, earliest), is_one ? "null" : copies_json(copies, row.body, maximum(row.seconds))])
end

"Return the fields with the seconds by package, each package's costliest rows, and how many rows it has in all."
function first_compile_fields(run::FirstRun)
    seconds, counts, rows = Dict{String,Float64}(), Dict{String,Int}(), String[]
    for row in first_rows(run)
        name = run.sources.packages.list[row.package].name
        seconds[name] = get(seconds, name, 0.0) + sum(row.seconds)
        (counts[name] = get(counts, name, 0) + 1) <= CALLS_PER_PACKAGE && push!(rows, row_json(run, row))
    end
    names = sort!(collect(keys(seconds)))
    return [
        "first" => json_object(Pair{String,String}[name => json(seconds[name]) for name in names]),
        "calls" => json_array(rows),
        "counts" => json_object(Pair{String,String}[name => json(counts[name]) for name in names])
    ]
end
