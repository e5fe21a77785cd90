# Find call sites. A site is the line in a direct dependent that makes the invalidated call.

"""
The sites of one call.

`agreeing` counts the method's specializations that had these same sites, where no other line calls the same
function.
"""
struct Sites
    json::String
    from_argument::Bool
    agreeing::Int
end

struct SiteFinder
    tables::Tables
    sources::Sources
    parsed::Any
    callers::Callers
    inferences::Inferences
    traces::Dict{Tuple{UInt,Int},Int}  # by method and statement
    shared::Dict{Tuple{UInt,UInt},Sites}  # by edge and method
    closures::IdDict{Method,Union{Nothing,Tuple{Symbol,Int}}}
    # The other fields hold what has been found out about fields, globals and methods, so that it is asked only
    # once.
    declarations::IdDict{Any,Any}
    stored::IdDict{Any,Any}
    results::IdDict{Any,Any}
    named::IdDict{Method,Vector{Symbol}}
    callees::IdDict{Any,Any}
end

SiteFinder(draft::Draft, graph::Graph, callers::Callers) =
    SiteFinder(draft.tables, draft.sources, draft.parsed, callers, Inferences(draft, graph),
        Dict{Tuple{UInt,Int},Int}(), Dict{Tuple{UInt,UInt},Sites}(),
        IdDict{Method,Union{Nothing,Tuple{Symbol,Int}}}(), IdDict{Any,Any}(), IdDict{Any,Any}(),
        IdDict{Any,Any}(), IdDict{Method,Vector{Symbol}}(), IdDict{Any,Any}())

inferred!(finder::SiteFinder, instance::MethodInstance) =
    @guarded finder.tables.gaps "sites" nothing inferred!(finder.inferences, instance)

function is_studied(finder::SiteFinder, mod::Module)
    packages = finder.tables.packages
    return finder.parsed !== nothing && packages.list[package_of(packages, mod)].name in (finder.parsed::Parsed).studied
end

"""
Return how well a call's types fit an edge: 3 if exactly, 2 if the edge is one case of the call, 1 if once
widened, and 0 if not.
"""
function fit(@nospecialize(signature), @nospecialize(edge))
    target = edge_signature(edge)
    (family(signature) !== nothing && family(signature) === family(target)) || return 0
    method = edge isa MethodInstance ? edge.def : nothing
    reached = method isa Method ? intersection(signature, method.sig) : signature
    reached === Union{} && return 0
    wider, narrower = subtype(target, signature), subtype(reached, target)
    wider && narrower && return 3
    # A call with concrete types has an edge of its own, unless the callee declines to specialize.
    specific = Base.isdispatchtuple(signature) && !(method isa Method && method.nospecialize != 0)
    return wider ? 2 : narrower && !specific ? 1 : 0
end

"""
Return the calls in `code` that make `edge`. Those are the ones that inference says do, or else the ones that fit
it best.
"""
function calls_to(code::Inferred, @nospecialize(edge))
    best, found = 1, InferredCall[]
    for i in unique(get(code.reached, edge, Int[])::Vector{Int})
        call = call_at(code, i)
        call === nothing || tuple_type(call.types) === nothing || push!(found, call)
    end
    isempty(found) || return found
    for i in 1:length(code.source.code)
        call = call_at(code, i)
        signature = call === nothing ? nothing : tuple_type(call.types)
        signature === nothing && continue
        score = fit(signature, edge)
        score > best && (best = score; empty!(found))
        score == best && push!(found, call::InferredCall)
    end
    return found
end

"""
Return the position of the abstract argument that lets `cause` in. That is the first which the cause's signature
narrows, or 0.
"""
function open_argument(call::InferredCall, cause::Union{Nothing,Method})
    open = Int[j for j in 1:length(call.types) if is_abstract(call.types[j])]
    cause === nothing && return isempty(open) ? 0 : open[1]
    declared = parameters(cause.sig)
    narrowed = Int[]
    for j in open
        type, wanted = call.types[j], declared[min(j, length(declared))]
        wanted isa Core.TypeofVararg && (wanted = isdefined(wanted, :T) ? wanted.T : Any)
        (type isa Type && subtype(type, Base.rewrap_unionall(wanted, cause.sig))) || push!(narrowed, j)
    end
    return !isempty(narrowed) ? narrowed[1] : !isempty(open) ? open[1] : 0
end

"""
Return the statement that stands for a call in the source.

A `for` loop calls `iterate` again on the line of its `end`. What was written is the first call, on the same
value.
"""
function written_as(code::Inferred, statement::Int)
    call = call_at(code, statement)
    (
        call !== nothing && call.types[1] === typeof(iterate) && length(call.values) == 3 &&
        call.values[2] isa Core.SSAValue
    ) || return statement
    for i in (call.values[2]::Core.SSAValue).id:(statement - 1)
        other = call_at(code, i)
        other !== nothing && other.types[1] === typeof(iterate) && other.values[2] === call.values[2] &&
            return i
    end
    return statement
end

function line_json(finder::SiteFinder, code::Inferred, statement::Int)
    tables = finder.tables
    place =
        statement == OWN_LINE ? (code.method.file, Int(code.method.line)) :
        location(code, written_as(code, statement))
    if code.method.line == 0 && (place === nothing || place[2] == 0)
        place, statement = something(
            get!(() -> where_made(finder.callers, code.instance), finder.closures, code.method),
            (code.method.file, 0)
        ),
        OWN_LINE
    end
    place === nothing && return nothing
    file = place[1]
    range, line = @guarded tables.gaps "ranges" ("null", place[2]) statement_range_json!(
        finder,
        code,
        statement,
        file,
        place[2]
    )::Tuple{String,Int}
    finder.parsed === nothing || push!((finder.parsed::Parsed).edited, (file, line))
    return json_object(line_fields(finder, code, file, line, range))
end

function line_fields(finder::SiteFinder, code::Inferred, file::Symbol, line::Int, range::String)
    tables = finder.tables
    return [
        "instance" => json(instance_row!(tables, code.instance)),
        "file" => json(relative_path(tables.packages, package_of(tables.packages, code.method.module), file)),
        "line" => json(line), "source" => json(source_line!(finder.sources, file, line)), "range" => range]
end

"""
Return the range of bytes of a statement's call, and its line.

Compiled code makes a line's calls in the order in which they run, which tells two calls of one function apart.
"""
function statement_range_json!(finder::SiteFinder, code::Inferred, statement::Int, file::Symbol, line::Int)
    (line > 0 && !isempty(statements!(finder.parsed, file, line)::Vector)) || return "null", line
    call = statement == OWN_LINE ? nothing : call_at(code, statement)
    name = call === nothing ? "" : called_name(call)
    alike = Int[statement]
    for i in (isempty(name) ? (1:0) : 1:length(code.source.code))
        other = i != statement && may_call(code, i, (call::InferredCall).types[1]) ? call_at(code, i) : nothing
        other !== nothing && other.types[1] === (call::InferredCall).types[1] && called_name(other) == name &&
            location(code, i) === (file, line) && push!(alike, i)
    end
    return call_range_json!(finder.parsed, file, line, name, count(<=(statement), alike), length(alike))
end

reason_json(reason::Reason, line::Union{Nothing,String}) = json_object([
    "kind" => json(reason.kind), "subject" => json(reason.subject), "type" => json(type_text(reason.type)),
    "at" => something(line, "null")])

reason_json(finder::SiteFinder, code::Inferred, reason::Reason, call::Int) =
    reason_json(reason, line_json(finder, code, reason.statement == 0 ? call : reason.statement))

"Return the fields that every site has, or `nothing` if the call has no line."
function site_fields(finder::SiteFinder, code::Inferred, call::InferredCall)
    line = line_json(finder, code, call.statement)
    line === nothing && return nothing
    return ["at" => line, "call" => json(signature_text(finder.tables, tuple_type(call.types)))]
end

"""
Return as JSON a call's sites. It has one for each origin of its abstract argument, since it takes an edit at each
to mend the call.
"""
function sites_json(finder::SiteFinder, code::Inferred, call::InferredCall, broken::BrokenCall, traced::Bool,
    from_argument::Base.RefValue{Bool})
    fields, cause = site_fields(finder, code, call), isempty(broken.causes) ? nothing : broken.causes[1]
    fields === nothing && return String[]
    met = methods_met(code, call.statement, tuple_type(call.types))
    met > 0 && push!(fields, "methods" => json(met))
    position = open_argument(call, cause)
    # A concrete collection of abstract elements lets them into whatever it is handed to.
    holder =
        position == 0 && cause === nothing ?
        findfirst(j -> holds_abstract(call.types[j]), 1:length(call.types)) : nothing
    holder === nothing || (position = holder)
    position == 0 && return [json_object(fields)]
    push!(fields, "argument" => json(position - 1), "inferred" => json(type_text(call.types[position])))
    reason =
        holder === nothing ? why_abstract(code, call.values[position], call.statement) :
        in_container(code, call, position)
    reason === nothing && return [json_object(fields)]
    push!(fields, "reason" => reason_json(finder, code, reason, call.statement))
    from_argument[] |= reason.kind == "argument"
    key = (objectid(code.method), call.statement)
    traces = finder.traces[key] = get(finder.traces, key, 0) + 1
    if reason.kind == "argument"
        origin = traced && traces <= TRACES_PER_CALL ? origin_in_callers(finder, code, reason) : nothing
        origin === nothing || push!(fields, "origin" => origin_json(finder, origin))
    elseif is_studied(finder, code.method.module)
        start = Origin(code, reason, call.statement)
        return String[
            json_object(vcat(fields, origin_fields(finder, start, origin, call, position, broken))) for
            origin in origins_of(finder, start)
        ]
    end
    return [json_object(fields)]
end

"""
Write the sites of a call that was abstract only because inference had reached its limit on recursion.

Inferred on its own, the method has the concrete type at that call.
"""
function recursion_sites(finder::SiteFinder, code::Inferred, broken::BrokenCall)
    sites, edge = String[], edge_signature(broken.edge)
    open = abstract_arguments(edge)
    (isempty(open) || !is_recursive(finder.callers, code.instance)) && return sites
    for i in 1:length(code.source.code)
        call = call_at(code, i)
        signature = call === nothing ? nothing : tuple_type(call.types)
        (signature !== nothing && Base.isdispatchtuple(signature) && subtype(signature, edge)) || continue
        fields, j = site_fields(finder, code, call), open[1] + 1
        was = Base.rewrap_unionall(parameters(edge)[j], edge)
        (fields === nothing || !(was isa Type)) && continue
        push!(fields, "argument" => json(j - 1), "inferred" => json(type_text(was)),
            "reason" => reason_json(finder, code, Reason("recursion", variable_name(code, call.values[j]), was, i, 0), i),
            "narrowed" => narrowed_json(Narrower(call.types[j], true), true))
        push!(sites, json_object(fields))
    end
    return unique!(identity, sites)
end

"Return a key that is the same for a call in each specialization of one method."
method_key(broken::BrokenCall) = (objectid(broken.edge), objectid(broken.dependent.def))

"Return whether `calls` is a single call, and no other line of `code` calls the same function."
is_only_call(code::Inferred, calls::Vector{InferredCall}) =
    length(calls) == 1 && all(1:length(code.source.code)) do i
        expression = right_side(code.source.code[i])
        i == calls[1].statement || !(expression isa Expr && expression.head === :call) ||
            type_of(code, expression.args[1]) !== calls[1].types[1]
    end

"Return how many specializations of a method must agree on a call's sites, for the rest not to be inferred."
enough_agreeing(traced::Bool) = traced ? TRACES_PER_CALL : 1

"Return the sites of a call. Where some specializations of its method agree, the rest are not inferred."
function sites!(finder::SiteFinder, broken::BrokenCall, traced::Bool)
    key = method_key(broken)
    earlier = get(finder.shared, key, Sites("[]", false, 0))
    earlier.agreeing >= enough_agreeing(traced) && return earlier
    sites, from_argument, code = String[], Ref(false), inferred!(finder, broken.dependent)
    code === nothing && return Sites("[]", false, 0)
    calls = calls_to(code, broken.edge)
    isempty(calls) && append!(sites, recursion_sites(finder, code, broken))
    for call in calls, site in sites_json(finder, code, call, broken, traced, from_argument)
        site in sites || push!(sites, site)
    end
    agreeing = !isempty(sites) && is_only_call(code, calls) ? earlier.agreeing + 1 : 0
    return finder.shared[key] = Sites(json_array(sites), from_argument[], agreeing)
end
