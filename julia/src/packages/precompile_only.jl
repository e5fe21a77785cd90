# Find the functions that ran only while their package was being precompiled, as far as its source shows. They are
# called for a docstring or a constant, or are its precompile workload, and nothing else names them.

struct Mentions
    building::Set{String}                    # called by a docstring or a constant
    running::Set{String}                     # named anywhere else outside a function
    inside::Dict{String,Set{String}}         # by function, the names in its methods
    places::Vector{Tuple{String,Symbol,UnitRange{Int}}}  # each method's function, file and lines
end

last_line(node::Syntax) = isempty(node.parts) ? node.line : last_line(node.parts[end])

function names_in!(found::Set{String}, node::Syntax, text::String)
    node.kind == "Identifier" && push!(found, text_of(node, text))
    foreach(part -> names_in!(found, part, text), node.parts)
    return found
end

function note_mentions!(mentions::Mentions, node::Syntax, file::Symbol, text::String, building::Bool)
    call = defined_call(node)
    if call !== nothing && node.kind != "macro" && call.parts[1].kind == "Identifier"
        name = text_of(call.parts[1], text)
        names_in!(get!(() -> Set{String}(), mentions.inside, name), node, text)
        push!(mentions.places, (name, file, node.line:last_line(node)))
    elseif call !== nothing || node.kind in ("->", "quote", "Identifier")
        names_in!(mentions.running, node, text)
    else
        for (i, part) in enumerate(node.parts)
            if node.kind == "call" && i == node.operator && part.kind == "Identifier" &&
               (building || occursin("precompile", text_of(part, text)))
                push!(mentions.building, text_of(part, text))
            else
                note_mentions!(
                    mentions,
                    part,
                    file,
                    text,
                    building || node.kind == "const" || node.kind == "doc" && i == 1
                )
            end
        end
    end
end

function reached_names(mentions::Mentions, start::Set{String})
    found, pending = copy(start), collect(start)
    while !isempty(pending)
        for name in get(mentions.inside, pop!(pending), Set{String}())
            name in found || (push!(found, name); push!(pending, name))
        end
    end
    return found
end

"Return the files and lines of a package's functions that ran only while it was precompiled."
function precompile_only_places(parsed::Parsed, package::Package)
    mentions = Mentions(
        Set{String}(),
        Set{String}(["__init__"]),
        Dict{String,Set{String}}(),
        Tuple{String,Symbol,UnitRange{Int}}[]
    )
    for path in source_files(package)
        file = Symbol(path)
        tree = tree!(parsed, file)
        tree === nothing || note_mentions!(mentions, tree, file, source_text!(parsed.sources, file), false)
    end
    # A function that nothing names is for users, and so is one that a workload names.
    built = reached_names(mentions, filter(name -> !occursin("precompile", name), mentions.building))
    for_users =
        Set{String}(name for name in keys(mentions.inside) if !(name in built || name in mentions.building))
    run = reached_names(mentions, union(mentions.running, for_users))
    return Tuple{Symbol,UnitRange{Int}}[
        (file, lines) for (name, file, lines) in mentions.places if !(name in run)
    ]
end

"""
Return as JSON the rows of the invalidated methods in the studied packages that ran only while their package was
precompiled.
"""
function precompile_only_json!(draft::Draft, graph::Graph)
    packages, rows, places =
        draft.tables.packages, Set{Int}(), Dict{Int,Vector{Tuple{Symbol,UnitRange{Int}}}}()
    for invalid in graph.nodes
        method = invalid.instance.def
        method isa Method || continue
        package = package_of(packages, method.module)
        packages.list[package].name in draft.studied || continue
        for (file, lines) in
            get!(() -> precompile_only_places(draft.parsed::Parsed, packages.list[package]), places, package)
            method.line in lines && locate(packages, file) == locate(packages, method.file) &&
                push!(rows, method_row!(draft.tables, method))
        end
    end
    return json(sort!(collect(rows)))
end
