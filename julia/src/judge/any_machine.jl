# Check that a proof holds on other machines. It reads the code that this machine has lowered, so it holds
# elsewhere only if the source gives the same code there.

"""
Return whether a method's source gives the same code on every machine.

It does not if the method is defined under a condition, or has a value interpolated into it. Nor does it if there
is a macro in it or around it that could expand otherwise.
"""
function is_machine_independent!(parsed::Parsed, method::Method)
    text = source_text!(parsed.sources, method.file)
    tree!(parsed, method.file) === nothing && (parsed.trees[method.file] = parse_text(text, parsed.world))
    tree = tree!(parsed, method.file)
    definition = tree === nothing ? nothing : definition_around!(parsed, method)
    definition === nothing && return false
    for outer in path_to(tree, definition)[1:(end - 1)]
        is_plain = outer.kind == "macrocall" ? expands_alike(method.module, outer, text) : outer.kind in UNCONDITIONAL
        is_plain || return false
    end
    return all(call -> expands_alike(method.module, call, text), nodes_of_kind!(Syntax[], definition, "macrocall")) &&
           !any(value -> is_interpolated_value(value, path_to(tree, definition), text),
        nodes_of_kind!(Syntax[], definition.parts[end], "\$"))
end

"The kinds of expression that may stand around a definition which every machine makes."
const UNCONDITIONAL = ("toplevel", "module", "block", "doc", "parens", "for", "let", "struct")

"""
Return the definition of `method`. For a closure or a method with keywords, return the outermost definition that
it is a part of.
"""
function definition_around!(parsed::Parsed, method::Method)
    own = definition_of!(parsed, method)
    own === nothing || return own
    node = tree!(parsed, method.file)::Syntax
    while defined_call(node) === nothing
        at = findlast(part -> part.line <= method.line, node.parts)
        at === nothing && return nothing
        node = node.parts[at]
    end
    return last_line(node) >= method.line ? node : nothing
end

"""
Return whether a macro expands alike on every machine. Of Julia's own, only `@static` runs code as it expands. A
package's macro may do anything.
"""
function expands_alike(mod::Module, call::Syntax, text::String)
    name = Symbol("@" * lstrip(last_name(call.parts[1], text), '@'))
    home = call.parts[1].kind == "." && last_name(call.parts[1].parts[1], text) == "Base" ? Base : mod
    isdefined(home, name) || return false
    found = getglobal(home, name)
    root = Base.moduleroot(typeof(found).name.module)
    return (root === Base || root === Core) && found !== Base.var"@static"
end

"Return whether `\$value` is anything but the variable of a loop over names, as in `for f in (:+, :-)`."
function is_interpolated_value(value::Syntax, around::Vector{Syntax}, text::String)
    name = text_of(value.parts[1].kind == "parens" ? value.parts[1].parts[1] : value.parts[1], text)
    for loop in around
        loop.kind == "for" || continue
        for range in vcat(nodes_of_kind!(Syntax[], loop.parts[1], "in"), nodes_of_kind!(Syntax[], loop.parts[1], "="))
            length(range.parts) == 2 && text_of(range.parts[1], text) == name || continue
            items = range.parts[2]
            return !(items.kind in ("tuple", "vect") && all(item -> item.kind == "quote", items.parts))
        end
    end
    return true
end
