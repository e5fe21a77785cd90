# The few words of a statement that must change when it moves to another file.

without_lines(@nospecialize(code)) =
    code isa Expr ?
    Expr(code.head, (without_lines(part) for part in code.args if !(part isa LineNumberNode))...) : code

parsed(text::AbstractString) = without_lines(Meta.parseall(text))

function count_parts(is_it, text::AbstractString)
    found = 0
    each_part(part -> (found += is_it(part)), parsed(text))
    return found
end

"""
Replace each match that is code. One in a string or a comment leaves as many parts that `is_it` as there were.
"""
function replace_code(is_it, text::String, pattern::Regex, new::Union{String,SubstitutionString})
    for found in reverse(collect(eachmatch(pattern, text)))
        tried =
            text[1:prevind(text, found.offset)] * replace(found.match, pattern => new) *
            text[(found.offset + sizeof(found.match)):end]
        count_parts(is_it, tried) < count_parts(is_it, text) && (text = tried)
    end
    return text
end

"""
With marks where the text names the script, its folder, or a file to include from there. The Python side fills
them in.
"""
function relocated(text::String)
    for (name, mark) in ("@__DIR__" => "__SCRIPT_FOLDER__", "@__FILE__" => "__SCRIPT_FILE__")
        text = replace_code(part -> part === Symbol(name), text, Regex("(?:Base\\.)?$name(?:\\(\\))?"), mark)
    end
    return text
end

"""
Only an `include` that runs as the package is defined looks beside the package's file. Any other looks beside
the script.
"""
function with_includes_relocated(text::String)
    paths = String[]
    function note(code)
        is_call(code, :include) && length(code.args) == 2 && code.args[2] isa String &&
            !isabspath(code.args[2]) && push!(paths, code.args[2])
        has_head(code, :toplevel, :block, :module, :macrocall) && foreach(note, code.args)
    end
    note(parsed(text))
    is_it(part) = is_call(part, :include) && part.args[end] isa String && part.args[end] in paths
    return replace_code(is_it, text, r"\binclude\(\s*\"", "include(\"__SCRIPT_PREFIX__")
end

"Indented by one level, unless that would change a string."
function indented(text::String)
    tried = replace(text, r"(?m)^(?=[^\r\n])" => "    ")
    return parsed(tried) == parsed(text) ? tried : text
end

without_const(text::String) = replace_code(part -> has_head(part, :const), text, r"\bconst[ \t]+", "")
