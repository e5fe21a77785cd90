# Find exact source ranges with Julia's own parser. Julia's compiled code keeps only lines.

"An expression: its bytes in the file, counted from 1, the line on which it starts, and its parts."
struct Syntax
    kind::String
    bytes::UnitRange{Int}
    line::Int
    operator::Int  # for a call, the place among its parts of what it calls
    parts::Vector{Syntax}
end

struct Parsed
    sources::Sources
    studied::Vector{String}
    world::UInt  # from before the recording, when the parser's code was still valid
    trees::IdDict{Symbol,Union{Nothing,Syntax}}
    name_sources::Dict{Tuple{Symbol,Int32,Symbol},Union{Nothing,Syntax}}  # by a method's file, line and name
    edited::Set{Tuple{Symbol,Int}}  # the files and lines at which the plan may show an edit
end
Parsed(sources::Sources, studied::Vector{String}, recording::Recording) =
    Parsed(sources, studied, recording.first_world > 0 ? recording.first_world : Base.get_world_counter(),
        IdDict{Symbol,Union{Nothing,Syntax}}(), Dict{Tuple{Symbol,Int32,Symbol},Union{Nothing,Syntax}}(),
        Set{Tuple{Symbol,Int}}())

"Return the syntax of a file, if it is in one of the studied packages or in none. Otherwise return `nothing`."
function tree!(parsed::Parsed, file::Symbol)
    get!(parsed.trees, file) do
        packages = parsed.sources.packages
        holder = locate(packages, file)[1]
        holder == 0 || packages.list[holder].name in parsed.studied ?
        parse_text(source_text!(parsed.sources, file), parsed.world) : nothing
    end
end

"Return the outermost expressions that start on a line."
function statements!(parsed::Parsed, file::Symbol, line::Int)
    tree = tree!(parsed, file)
    return tree === nothing ? Syntax[] : add_statements!(Syntax[], tree, line)
end

function add_statements!(found::Vector{Syntax}, node::Syntax, line::Int)::Vector{Syntax}
    node.line == line && node.kind != "toplevel" && node.kind != "block" && return push!(found, node)
    for (i, part) in enumerate(node.parts)
        part.line <= line && (i == length(node.parts) || node.parts[i + 1].line >= line) &&
            add_statements!(found, part, line)
    end
    return found
end

text_of(node::Syntax, text::String) = String(codeunits(text)[node.bytes])

"Return the last name in `Base.:(==)`, `Vector{Int}` or `f`."
function last_name(node::Syntax, text::String)
    isempty(node.parts) && return text_of(node, text)
    node.kind == "curly" && return last_name(node.parts[1], text)
    return node.kind == "." || node.kind == "quote" || node.kind == "parens" ?
           last_name(node.parts[end], text) : ""
end

"Return the call on the left side of a method's definition, or `nothing` if `node` defines no method."
function defined_call(node::Syntax)
    (node.kind == "function" || node.kind == "=" || node.kind == "macro") && !isempty(node.parts) ||
        return nothing
    left = node.parts[1]
    while (left.kind == "where" || left.kind == "::" || left.kind == "parens") && !isempty(left.parts)
        left = left.parts[1]
    end
    return left.kind == "call" ? left : nothing
end

"The functions that some kinds of syntax stand for."
const IMPLIED =
    Dict("ref" => ["getindex", "setindex!"], "." => ["getproperty", "setproperty!"], "string" => ["string"],
        "vect" => ["vect"], "dotcall" => ["materialize", "broadcasted"])

"Add the calls of `name` that a statement makes on its own line, in the order in which they run."
function calls_named!(found::Vector{UnitRange{Int}}, node::Syntax, name::String, line::Int, text::String)
    parts = node.parts
    for (i, part) in enumerate(parts)
        (i == 1 && defined_call(node) !== nothing || node.kind == "block" && part.line != line) && continue
        calls_named!(found, part, name, line, text)
        node.kind == "comparison" && i > 1 && isodd(i) && text_of(parts[i - 1], text) == name &&
            push!(found, first(parts[i - 2].bytes):last(part.bytes))
    end
    isempty(parts) && return found
    is_call =
        node.kind == "call" ? last_name(parts[node.operator], text) == name :
        haskey(IMPLIED, node.kind) && name in IMPLIED[node.kind]
    return is_call && !(node.kind == "string" && all(part -> part.kind == "String", parts)) ?
           push!(found, node.bytes) : found
end

"""
Return as JSON the offset of an expression's first byte and the offset just after its last, counted from 0. If
`exact` is false, the `bytes` are those of the statements around the expression.
"""
range_json(bytes::UnitRange{Int}, exact::Bool) =
    json_array([json(first(bytes) - 1), json(last(bytes)), json(exact)])

all_json(statements::Vector{Syntax}) =
    isempty(statements) ? "null" : range_json(first(statements[1].bytes):last(statements[end].bytes), false)

"""
Return the range of the `nth` of the `count` calls of `name` that compiled code has on a line, and the line on
which that call starts.
"""
function call_range_json!(parsed::Parsed, file::Symbol, line::Int, name::String, nth::Int, count::Int)
    statements, found = statements!(parsed, file, line), UnitRange{Int}[]
    foreach(
        statement -> calls_named!(found, statement, name, line, source_text!(parsed.sources, file)),
        statements
    )
    length(found) == count || return all_json(statements), line
    before = view(codeunits(source_text!(parsed.sources, file)), first(statements[1].bytes):first(found[nth]))
    return range_json(found[nth], true), line + Base.count(==(UInt8('\n')), before)
end

function definitions!(found::Vector{Syntax}, node::Syntax, line::Int)
    node.line == line || return found
    defined_call(node) === nothing || push!(found, node)
    foreach(part -> definitions!(found, part, line), node.parts)
    return found
end

"Return the expression that defines `method`, or `nothing`. A loop or a macro may have run it many times."
function definition_of!(parsed::Parsed, method::Method)
    found = Syntax[]
    foreach(
        statement -> definitions!(found, statement, Int(method.line)),
        statements!(parsed, method.file, Int(method.line))
    )
    length(found) > 1 || return isempty(found) ? nothing : found[1]
    text, names = source_text!(parsed.sources, method.file), String[]
    for node in found
        call = defined_call(node)::Syntax
        push!(names, last_name(call.parts[call.operator], text))
    end
    # A definition whose name is interpolated has an empty name here.
    named = findall(==(String(method.name) in names ? String(method.name) : ""), names)
    return length(named) == 1 ? found[named[1]] : nothing
end

function definition_range_json!(parsed::Parsed, method::Method)
    found = definition_of!(parsed, method)
    return found === nothing ? all_json(statements!(parsed, method.file, Int(method.line))) :
           range_json(found.bytes, true)
end
