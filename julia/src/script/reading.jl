# Reading a script: its statements, and what their syntax says. jobs/split_script.jl includes this folder.

"`bytes` has the comments before a statement and the rest of its last line. `line` is that of the first byte."
struct Statement
    code::Any
    bytes::UnitRange{Int}
    line::Int
end

"Julia's parser may take the comments and empty lines after a statement along with it."
function without_last_comments(text::String)
    last = match(r"(?<=\n)[ \t]*(?:#[^\n]*\n?|\n)\z", text)
    last === nothing && return text
    shorter = text[1:prevind(text, last.offset)]
    return Meta.parseall(shorter) == Meta.parseall(text) ? without_last_comments(shorter) : text
end

"Statements that share a line count as one."
function statements_in(text::String, file::String)
    found, from = Statement[], 1
    while from <= sizeof(text)
        code, next = Meta.parse(text, from)
        code === nothing && break
        next = from + sizeof(without_last_comments(text[from:prevind(text, next)]))
        line = count(==('\n'), SubString(text, 1, prevind(text, from))) + 1
        parts = Meta.parseall("\n"^(line - 1) * text[from:prevind(text, next)]; filename = file).args
        push!(found, Statement(Expr(:toplevel, parts...), from:(next - 1), line))
        from = next
    end
    return found
end

"Call `action` on `code` and on each part of it."
function each_part(action, @nospecialize(code))
    action(code)
    code isa Expr && foreach(part -> each_part(action, part), code.args)
    code isa QuoteNode && each_part(action, code.value)
    return nothing
end

function has_part(is_it, @nospecialize(code))
    found = false
    each_part(part -> (found |= is_it(part)), code)
    return found
end

has_head(@nospecialize(code), heads::Symbol...) = code isa Expr && code.head in heads

"Every name in `code`, whatever it stands for."
function mentions(@nospecialize(code))
    found = Set{Symbol}()
    each_part(
        part -> part isa Symbol ? push!(found, part) : part isa GlobalRef ? push!(found, part.name) : nothing,
        code
    )
    return found
end

"The one expression of a statement, or else the statement."
function bare(@nospecialize(code))
    has_head(code, :toplevel, :block) || return code
    parts = filter(part -> !(part isa LineNumberNode), code.args)
    return length(parts) == 1 ? bare(parts[1]) : code
end

is_call(@nospecialize(code), name::Symbol) = has_head(code, :call) && code.args[1] === name

is_signature(@nospecialize(code)) =
    has_head(code, :call) || (has_head(code, :where, :(::), :escape) && is_signature(code.args[1]))

is_method(@nospecialize(code)) =
    (has_head(code, :function) && !has_head(code.args[1], :tuple)) ||
    (has_head(code, :(=)) && is_signature(code.args[1]))

is_docstring(@nospecialize(code)) =
    has_head(code, :macrocall) && length(code.args) == 4 && Symbol("@doc") in mentions(code.args[1])

"""
The name that a signature, a type's header or a typed variable begins with, or `nothing` if that is another
module's.
"""
function declared_name(@nospecialize(code))
    code isa Symbol && return code
    return has_head(code, :call, :where, :curly, :(<:), :(::)) ? declared_name(code.args[1]) : nothing
end

"The names that a left-hand side assigns."
function targets(@nospecialize(code))
    code isa Symbol && return Symbol[code]
    has_head(code, :(::), :..., :(=)) && return targets(code.args[1])
    return has_head(code, :tuple, :parameters) ? reduce(vcat, map(targets, code.args); init = Symbol[]) :
           Symbol[]
end

const SCOPES = (
    :for,
    :while,
    :let,
    :try,
    :function,
    :(->),
    :do,
    :comprehension,
    :typed_comprehension,
    :generator,
    :macro,
    :module,
    :quote
)

is_assignment(@nospecialize(code)) =
    code isa Expr && endswith(String(code.head), '=') && !startswith(String(code.head), '.')

"""
What a statement, with its macros expanded, does to names. `outer` are assigned at the top level, `inner` in a
scope of their own, and `declared` by `global`. `constants` are the constants, functions and types among the
first.
"""
struct Assigned
    outer::Vector{Symbol}
    inner::Vector{Symbol}
    declared::Vector{Symbol}
    constants::Vector{Symbol}
end

function assigned!(found::Assigned, @nospecialize(code), is_outer::Bool)
    code isa Expr || return found
    note(list, names) = union!(list, filter(name -> name isa Symbol && Base.isidentifier(name), names))
    if is_method(code) || has_head(code, :struct, :abstract, :primitive, :module)
        name = declared_name(code.args[has_head(code, :struct, :module) ? 2 : 1])
        note(is_outer ? found.constants : found.inner, Any[name])
    elseif code.head === :const
        note(found.constants, targets(code.args[1]))
    elseif code.head === :global
        foreach(part -> note(found.declared, targets(is_assignment(part) ? part.args[1] : part)), code.args)
    elseif is_assignment(code)
        note(is_outer ? found.outer : found.inner, targets(code.args[1]))
    end
    stays_outer = is_outer && !(code.head in SCOPES || code.head === :struct || is_method(code))
    for part in code.args
        # `(a = 1,)` assigns nothing.
        assigned!(found, has_head(code, :tuple) && has_head(part, :(=)) ? part.args[2] : part, stays_outer)
    end
    return found
end

assigned(@nospecialize(code)) = assigned!(Assigned(Symbol[], Symbol[], Symbol[], Symbol[]), code, true)

"The variables to which `code` gives a type."
function typed_names(@nospecialize(code))
    found = Symbol[]
    note(part) = has_head(part, :(::)) && part.args[1] isa Symbol && push!(found, part.args[1])
    each_part(code) do part
        has_head(part, :global) && foreach(note, part.args)
        has_head(part, :(=)) &&
            foreach(note, has_head(part.args[1], :tuple) ? part.args[1].args : part.args[1:1])
    end
    return found
end

"The file that `code` includes, if it is an `include` of a fixed path. `file` is where it stands."
function included_file(@nospecialize(code), file::String)
    (is_call(code, :include) && length(code.args) == 2) || return nothing
    path = code.args[2]
    path isa String && return normpath(joinpath(dirname(file), path))
    is_beside =
        is_call(path, :joinpath) && length(path.args) > 2 && has_head(path.args[2], :macrocall) &&
        path.args[2].args[1] === Symbol("@__DIR__") && all(part -> part isa String, path.args[3:end])
    return is_beside ? normpath(joinpath(dirname(file), path.args[3:end]...)) : nothing
end

parse_file(file::String) = Meta.parseall(read(file, String); filename = file)

"`code`, with the code of each file that it includes by a fixed path."
function with_includes(@nospecialize(code), file::String, outer::Vector{String} = String[file])
    other = included_file(code, file)
    other !== nothing && isfile(other) && !(other in outer) &&
        return with_includes(parse_file(other), other, String[outer; other])
    return code isa Expr ? Expr(code.head, (with_includes(part, file, outer) for part in code.args)...) : code
end

"The packages that `code` names in `using` and `import`."
function packages_named(@nospecialize(code))
    found = Symbol[]
    each_part(code) do part
        for path in (has_head(part, :using, :import) ? part.args : Any[])
            while has_head(path, :(:), :as)
                path = path.args[1]
            end
            name = has_head(path, :.) ? path.args[1] : nothing
            name isa Symbol && !(name in (:., :Base, :Core, :Main)) && push!(found, name)
        end
    end
    return found
end

"Whether `code` is nothing but `using` or `import` of packages."
only_loads(@nospecialize(code)) =
    !isempty(packages_named(code)) &&
    !has_part(
        part -> part === :. || (part isa Expr && !has_head(part, :toplevel, :using, :import, :., :(:), :as)),
        code
    )
