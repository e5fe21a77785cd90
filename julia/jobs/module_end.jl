# Write how many bytes of `text` come before the `end` of the module `name`, as Julia's parser reads it.
module SnoopCollapseModuleEnd
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")

const MARK = :snoopcollapse_was_here

function ends_with_mark(code)
    code isa Expr || return false
    code.head === :module &&
        return code.args[end - 1] === Symbol(setting("name")) && MARK in code.args[end].args[end:end]
    return code.head in (:toplevel, :macrocall) && any(ends_with_mark, code.args)
end

attempt() do
    interpret_base()
    text = setting("text")
    for found in reverse(collect(eachmatch(r"\bend\b", text)))
        before, after = text[1:prevind(text, found.offset)], text[found.offset:end]
        ends_with_mark(Meta.parseall("$before;$MARK $after")) && return reply(sizeof(before))
    end
    reply(nothing)
end

end
