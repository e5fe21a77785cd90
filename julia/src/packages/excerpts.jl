# Keep the syntax of the lines that the plan may edit, so that it can show an edit without the package's files.

"An expression is kept only if it has no more lines than this."
const EXCERPT_LINES = 8

syntax_json(node::Syntax)::String = json_array([
    json(node.kind), json(first(node.bytes) - 1), json(last(node.bytes)), json(node.line),
    json(node.operator - 1),
    json_array(String[syntax_json(part) for part in node.parts])])

line_count(node::Syntax, text::String) = count(==(UInt8('\n')), view(codeunits(text), node.bytes)) + 1

"""
Add `node` to `found` if it has at most `most` lines. Otherwise add those of its parts that begin on its first
line.
"""
function short_parts!(found::Vector{Syntax}, node::Syntax, text::String, most::Int)
    line_count(node, text) <= most && return push!(found, node)
    foreach(part -> part.line == node.line && short_parts!(found, part, text, most), node.parts)
    return found
end

"""
Return as JSON the row for one line, or return `nothing`. capture/schema.py describes it, as `Excerpt`.

It has no more of the source than `source_line!` gives, unless the line begins a short definition of a method.
"""
function excerpt_json(parsed::Parsed, file::Symbol, line::Int)
    holder, path = locate(parsed.sources.packages, file)
    shown, text, nodes = source_line!(parsed.sources, file, line), source_text!(parsed.sources, file), Syntax[]
    (holder == 0 || shown === nothing) && return nothing
    for statement in statements!(parsed, file, line)
        most = isempty(definitions!(Syntax[], statement, line)) ? count(==('\n'), shown) + 1 : EXCERPT_LINES
        short_parts!(nodes, statement, text, most)
    end
    isempty(nodes) && return nothing
    bytes, is_newline = codeunits(text), ==(UInt8('\n'))
    from = something(findprev(is_newline, bytes, first(nodes[1].bytes)), 0) + 1
    to = something(findnext(is_newline, bytes, last(nodes[end].bytes)), length(bytes))
    whole = String(bytes[from:to])
    return isvalid(whole) ? json_array([
        json(parsed.sources.packages.list[holder].name), json(path), json(from - 1), json(whole),
        json_array(String[syntax_json(node) for node in nodes])]) : nothing
end

function excerpts_json(parsed::Parsed)
    rows = String[]
    for (file, line) in parsed.edited
        row = excerpt_json(parsed, file, line)
        row === nothing || push!(rows, row)
    end
    return json_array(unique!(sort!(rows)))  # a file in a moved depot has two names
end
