# Parse source with Julia's own parser, which is JuliaSyntax from 1.10 on.

@static if isdefined(Base, :JuliaSyntax)
    const JuliaSyntax = Base.JuliaSyntax
    const Green = JuliaSyntax.GreenNode{JuliaSyntax.SyntaxHead}
    const KINDS = Dict{JuliaSyntax.Kind,String}()

    function parse_text(text::String, world::UInt)
        stream = JuliaSyntax.ParseStream(text)
        # Julia's own image lacks a few parts of its parser. Compiling those takes seconds, so interpret them.
        interpret!(JuliaSyntax, true)
        try
            Base.invoke_in_world(world, JuliaSyntax.parse_toplevel, JuliaSyntax.ParseState(stream))
        finally
            interpret!(JuliaSyntax, false)
        end
        line_starts = Int[i + 1 for i in 0:sizeof(text) if i == 0 || codeunit(text, i) == 0x0a]
        return syntax(JuliaSyntax.build_tree(JuliaSyntax.GreenNode, stream)::Green, 1, line_starts)
    end

    "`node` without the space and comments around it, or `nothing` if that is all there is."
    function syntax(node::Green, at::Int, line_starts::Vector{Int})::Union{Nothing,Syntax}
        kind = JuliaSyntax.kind(node)
        JuliaSyntax.is_whitespace(kind) && return nothing
        parts, children, from, to =
            Syntax[], JuliaSyntax.children(node), at, at + Int(JuliaSyntax.span(node)) - 1
        if children isa Vector{Green}
            from, to = 0, -1
            for child in children
                part = syntax(child, at, line_starts)
                at += Int(JuliaSyntax.span(child))
                part === nothing && continue
                from, to = from == 0 ? first(part.bytes) : from, last(part.bytes)
                JuliaSyntax.is_trivia(child) || push!(parts, part)
            end
        end
        from <= to || return nothing
        name = get!(() -> string(kind)::String, KINDS, kind)
        if name == "macro_name"  # which some parsers put around a macro's name. Others have only the name.
            inner = only(parts)
            name, parts = isempty(inner.parts) ? "MacroName" : inner.kind, inner.parts
        end
        operator =
            JuliaSyntax.is_infix_op_call(node) ? 2 : JuliaSyntax.is_postfix_op_call(node) ? length(parts) : 1
        return Syntax(name, from:to, searchsortedlast(line_starts, from), operator, parts)
    end
else
    parse_text(::String, ::UInt) = nothing  # Julia 1.9's parser gives no ranges
end
