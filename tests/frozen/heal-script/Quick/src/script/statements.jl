# A script as a list of top-level statements, with the files that it plainly includes spliced in.

"`places` is the statement's own line, after those of the `include`s that lead to it."
struct Statement
    code::Any
    places::Vector{LineNumberNode}
end

is_load(code) = Meta.isexpr(code, (:using, :import))

"The path that an argument of `include` spells with strings, `@__DIR__` and `joinpath` alone, or `nothing`."
function spelled_path(code, file)
    code isa String && return code
    Meta.isexpr(code, :macrocall, 2) && code.args[1] === Symbol("@__DIR__") && return dirname(file)
    (Meta.isexpr(code, :call) && code.args[1] === :joinpath && length(code.args) > 1) || return nothing
    parts = [spelled_path(part, file) for part in code.args[2:end]]
    return any(isnothing, parts) ? nothing : joinpath(parts...)
end

"`text_of` gives a file's text, or `nothing`. An `include` that cannot be followed stays a statement."
function statements!(found::Vector{Statement}, text_of, file::String, outer = LineNumberNode[])
    place, pending = LineNumberNode(1, Symbol(file)), Any[Meta.parseall(text_of(file); filename = file)]
    while !isempty(pending)
        code = pop!(pending)
        code isa LineNumberNode && (place = code; continue)
        Meta.isexpr(code, :toplevel) && (append!(pending, reverse(code.args)); continue)
        path = Meta.isexpr(code, :call, 2) && code.args[1] === :include ? spelled_path(code.args[2], file) : nothing
        path = path === nothing ? nothing : normpath(joinpath(dirname(file), path))
        if path !== nothing && !any(at -> String(at.file) == path, [outer; place]) && text_of(path) !== nothing
            statements!(found, text_of, path, [outer; place])
        else
            push!(found, Statement(code, [outer; place]))
        end
    end
    return found
end

"A statement without its docstring, if that is plain text."
undocumented(code) =
    Meta.isexpr(code, :macrocall, 4) && code.args[1] == GlobalRef(Core, Symbol("@doc")) && code.args[3] isa String ? code.args[4] : code

"The name and the value of `const name = value`, or `nothing`."
function constant_parts(code)
    (Meta.isexpr(code, :const, 1) && Meta.isexpr(code.args[1], :(=)) && code.args[1].args[1] isa Symbol) || return nothing
    return code.args[1].args[1], code.args[1].args[2]
end

"A function that does what a top-level statement does. `globals` are the names that the statement assigns."
function as_function(name::Symbol, code, place::LineNumberNode, globals)
    return Expr(:function, Expr(:call, name), Expr(:block, place, (Expr(:global, each) for each in globals)..., code, nothing))
end
