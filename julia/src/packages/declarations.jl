# Find where a package declares a field or a global. Julia keeps no line for either.

"A field's declaration or a global's first assignment. `within` names the struct, or the global itself."
struct Declaration
    file::Symbol
    node::Syntax
    within::String
end

"""
Return the `name` or `name::T` in a statement that declares it, perhaps with `const`, a default or a docstring.
Otherwise return `nothing`.
"""
function declaring(node::Syntax, name::String, text::String)::Union{Nothing,Syntax}
    node.kind == "Identifier" && return text_of(node, text) == name ? node : nothing
    isempty(node.parts) && return nothing
    node.kind == "::" && return text_of(node.parts[1], text) == name ? node : nothing
    node.kind == "=" && return declaring(node.parts[1], name, text)
    return node.kind in ("const", "global", "doc", "macrocall") ? declaring(node.parts[end], name, text) : nothing
end

"""
Add the statements that may run at the top level of a module of this `name`. A file's own statements may, since
any module can include the file.
"""
function top_level!(found::Vector{Syntax}, node::Syntax, text::String, name::String, is_inside::Bool = true)
    is_named(part::Syntax) = part.kind == "Identifier" && text_of(part, text) == name
    holds = node.kind == "module" ? any(is_named, node.parts) : is_inside
    if node.kind in ("toplevel", "module", "block", "doc", "macrocall", "if")
        foreach(part -> top_level!(found, part, text, name, holds), node.parts)
    elseif is_inside
        push!(found, node)
    end
    return found
end

"""
Return the declaration that `find` gives for a top-level statement in the package of `mod`, if it gives just one.
"""
function only_declaration(find::F, parsed::Parsed, mod::Module, within::String) where {F}
    packages, found = parsed.sources.packages, Declaration[]
    package = packages.list[package_of(packages, mod)]
    for path in (package.name in parsed.studied ? source_files(package) : String[])
        tree, text = tree!(parsed, Symbol(path)), source_text!(parsed.sources, Symbol(path))
        for statement in (tree === nothing ? Syntax[] : top_level!(Syntax[], tree, text, String(nameof(mod))))
            node = find(statement, text)
            node === nothing || push!(found, Declaration(Symbol(path), node, within))
        end
    end
    return length(found) == 1 ? found[1] : nothing
end

function field_declaration(parsed::Parsed, holder::Core.TypeName, field::Symbol)
    only_declaration(parsed, holder.module, shown_name(holder.name, holder)) do statement, text
        statement.kind == "struct" && length(statement.parts) == 2 || return nothing
        head = statement.parts[1]
        last_name(head.kind == "<:" ? head.parts[1] : head, text) == String(holder.name) || return nothing
        for part in statement.parts[2].parts
            node = declaring(part, String(field), text)
            node === nothing || return node
        end
    end
end

function global_declaration(parsed::Parsed, name::GlobalRef)
    only_declaration(parsed, owner_of(name), shown_name(name.name)) do statement, text
        statement.kind in ("=", "const", "global") ? declaring(statement, String(name.name), text) : nothing
    end
end
