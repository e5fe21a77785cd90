# Find where a generated method's name comes from. The edit that removes the method is made there, and it removes
# all other methods of that name too.

"Return the expressions that hold `inner`, from the outermost down to itself."
function path_to(tree::Syntax, inner::Syntax)
    path = Syntax[tree]
    while path[end] !== inner
        parts = path[end].parts
        push!(
            path,
            parts[findfirst(
                part -> first(part.bytes) <= first(inner.bytes) && last(inner.bytes) <= last(part.bytes),
                parts
            )::Int]
        )
    end
    return path
end

function nodes_of_kind!(found::Vector{Syntax}, node::Syntax, kind::String)
    node.kind == kind && push!(found, node)
    foreach(part -> nodes_of_kind!(found, part, kind), node.parts)
    return found
end

uses_of(node::Syntax, name::String, text::String) =
    filter(use -> text_of(use, text) == name, nodes_of_kind!(Syntax[], node, "Identifier"))

"""
Return the item for `name` if `node` is a list of names. A constant of this file counts too, if it is such a list
and has no other use.
"""
function item_in(parsed::Parsed, file::Symbol, node::Syntax, name::String)::Union{Nothing,Syntax}
    text = source_text!(parsed.sources, file)
    if node.kind == "Identifier"
        constant, packages = text_of(node, text), parsed.sources.packages
        holder = locate(packages, file)[1]
        files =
            holder == 0 ? Symbol[file] : Symbol[Symbol(path) for path in source_files(packages.list[holder])]
        sum(Int[length(findall(constant, source_text!(parsed.sources, other))) for other in files]) == 2 ||
            return nothing
        for setting in nodes_of_kind!(Syntax[], tree!(parsed, file)::Syntax, "=")
            length(setting.parts) == 2 && setting.parts[2].kind != "Identifier" &&
                text_of(setting.parts[1], text) == constant &&
                return item_in(parsed, file, setting.parts[2], name)
        end
        return nothing
    end
    at =
        node.kind in ("tuple", "vect", "ref") ? findfirst(part -> last_name(part, text) == name, node.parts) :
        nothing
    return at === nothing ? nothing : node.parts[at]
end

"""
Add to `found` each place from which the code at `node` gets `name`.

That is an item of a list, or else the head of a loop over one of the `variables`. If the code is in a function,
that is followed to its calls.
"""
function add_name_sources!(
    found::Vector{Syntax},
    parsed::Parsed,
    file::Symbol,
    node::Syntax,
    name::String,
    variables::Vector{String},
    depth::Int
)
    tree, text = tree!(parsed, file)::Syntax, source_text!(parsed.sources, file)
    path = path_to(tree, node)
    for i in (length(path) - 1):-1:1
        outer, call = path[i], defined_call(path[i])
        if call !== nothing
            callers =
                depth == 0 || outer.parts[1] === path[i + 1] ? Syntax[] :
                uses_of(tree, last_name(call.parts[call.operator], text), text)
            foreach(use -> add_name_sources!(found, parsed, file, use, name, String[], depth - 1), callers)
            return found
        elseif outer.kind == "for"
            for range in vcat(
                nodes_of_kind!(Syntax[], outer.parts[1], "in"),
                nodes_of_kind!(Syntax[], outer.parts[1], "=")
            )
                item = isempty(range.parts) ? nothing : item_in(parsed, file, range.parts[end], name)
                item === nothing || return push!(found, item)
                !isempty(range.parts) && text_of(range.parts[1], text) in variables &&
                    return push!(found, range)
            end
        elseif outer.kind == "call" || outer.kind == "do"  # as in `foreach(name -> …, names)`, whose `do` Julia 1.10 puts outside
            for part in (outer.kind == "do" ? outer.parts[1].parts : outer.parts)
                item = part === path[i + 1] ? nothing : item_in(parsed, file, part, name)
                item === nothing || return push!(found, item)
            end
        end
    end
    return found
end

"""
Return the one place in its file that gives `method` its name, if the definition interpolates that. Otherwise
return `nothing`.
"""
function name_source!(parsed::Parsed, method::Method)
    get!(parsed.name_sources, (method.file, method.line, method.name)) do
        definition, text = definition_of!(parsed, method), source_text!(parsed.sources, method.file)
        definition === nothing && return nothing
        call = defined_call(definition)::Syntax
        callee = call.parts[call.operator]
        '$' in text_of(callee, text) || return nothing
        variables = String[text_of(use, text) for use in nodes_of_kind!(Syntax[], callee, "Identifier")]
        found = add_name_sources!(Syntax[], parsed, method.file, definition, String(method.name), variables, 4)
        return !isempty(found) && all(place -> place === found[1], found) ? found[1] : nothing
    end
end

"Return as JSON the place that gives a method its name: its line, that line's text, and its range."
function name_source_json!(parsed::Parsed, method::Method)
    place = name_source!(parsed, method)
    push!(parsed.edited, (method.file, place === nothing ? Int(method.line) : place.line))
    place === nothing && return "null"
    return json_array([
        json(place.line),
        json(source_line!(parsed.sources, method.file, place.line)),
        range_json(place.bytes, true)
    ])
end
