# Find what differs between the specializations of one method.

const EXAMPLES = 3

function keywords_text(@nospecialize(type))
    type isa DataType && type.name === Base.Pairs.body.body.body.body.name && return keywords_text(type.parameters[4])
    names = type isa DataType && subtype(type, NamedTuple) ? shown_parameter(type.parameters[1], type) : nothing
    return names isa Tuple ? join(String[String(getfield(names, i)::Symbol) for i in 1:nfields(names)], ", ") : "…"
end

are_both(@nospecialize(a), @nospecialize(b), @nospecialize(wanted)) =
    a isa Type && b isa Type && subtype(a, wanted) && subtype(b, wanted)

"Return how the type `new` differs from `old`: the kind of difference, and the text of the part that differs."
function difference(@nospecialize(old), @nospecialize(new))::Tuple{String,String}
    are_both(old, new, Base.Pairs{Symbol}) && return ("keywords", keywords_text(new))
    are_both(old, new, Function) && return ("closure", type_text(new))
    are_both(old, new, IO) && return ("stream", type_text(new))
    if old isa DataType && new isa DataType && old.name === new.name && !subtype(new, NamedTuple)
        length(old.parameters) == length(new.parameters) || return ("length", string(length(new.parameters)))
        for i in 1:length(old.parameters)
            old.parameters[i] === new.parameters[i] && continue
            is_type_or_variable(old.parameters[i]) || is_type_or_variable(new.parameters[i]) ||
                return ("value", type_text(new))
            kind, text = difference(old.parameters[i], shown_parameter(new.parameters[i], new))
            return (kind, kind == "type" || kind == "value" ? type_text(new) : text)
        end
    end
    return (old isa Type || new isa Type ? "type" : "value", type_text(new))
end

"Return the type of one of a method's arguments. That of `xs...` is a tuple."
function argument_type(instance::MethodInstance, position::Int)
    method, types = instance.def::Method, parameters(instance.specTypes)
    position > length(types) && return Tuple{}
    return method.isva && position == method.nargs ? Core.apply_type(Tuple, types[position:end]...) : types[position]
end

function distinct_types(copies::Vector{MethodInstance}, position::Int)
    found = Any[]
    for instance in copies
        type = argument_type(instance, position)
        any(other -> other === type, found) || push!(found, type)
    end
    return found
end

function has_loop(method::Method)
    code = (Base.uncompressed_ast(method)::Core.CodeInfo).code
    return any(i -> code[i] isa Core.GotoNode && (code[i]::Core.GotoNode).label <= i, 1:length(code))
end

"""
Return whether a method would run slowly, or not at all, unless it is specialized on an argument. Julia notes
which arguments it calls.
"""
function needs_copies(method::Method, position::Int)
    isdefined(method, :generator) && return true
    return position >= 2 && isodd(method.called >> (position - 2)) && has_loop(method)
end

"""
Describe a method's specializations, by the argument that has most types. capture/schema.py describes the row, as
`CopiesRow`.
"""
function copies_json(copies::Vector{MethodInstance}, body::Float64, costliest::Float64)
    method = copies[1].def::Method
    position = argmax(Int[length(distinct_types(copies, position)) for position in 1:Int(method.nargs)])
    types, kinds, texts = distinct_types(copies, position), String[], String[]
    for i in 1:length(types)
        kind, text =
            is_keyword_call(method) && position == 2 ? ("keywords", keywords_text(types[i])) :
            difference(types[i == 1 ? length(types) : 1], types[i])
        push!(kinds, kind)
        length(texts) < EXAMPLES && !(text in texts) && push!(texts, text)
    end
    commonest = kinds[argmax(Int[count(isequal(kind), kinds) for kind in kinds])]
    name = shown_name(Base.method_argnames(method)[position]::Symbol, method)
    return json_object([
        "count" => json(length(copies)), "differ_in" => json(commonest), "examples" => json(texts),
        "argument" => json(Base.isidentifier(name) ? name : nothing),
        "body_seconds" => json(body), "costliest_seconds" => json(costliest),
        "are_needed" => json(needs_copies(method, position))])
end
