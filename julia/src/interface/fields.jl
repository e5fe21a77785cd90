# Read the command's JSON. Julia has no library for that, and this package may depend on none.

"""
    Fields

An object of the report's JSON, whose fields are properties. `propertynames` lists them, and `fields["name"]`
works too. A list is a `Vector{Any}`, and null is `nothing`.
"""
struct Fields
    names::Vector{Symbol}
    values::Vector{Any}
end

Base.propertynames(fields::Fields, private::Bool = false) = copy(getfield(fields, :names))

function Base.getproperty(fields::Fields, name::Symbol)
    names = getfield(fields, :names)
    at = findfirst(other -> other === name, names)
    at === nothing && throw(ArgumentError("there is no field " * String(name) * ". The fields are " * join(names, ", ")))
    return getfield(fields, :values)[at]
end

Base.getindex(fields::Fields, name::String) = getproperty(fields, Symbol(name))

"Reads JSON that our own command has written, which is valid and has no spaces between its values."
mutable struct JSONReader
    const bytes::Vector{UInt8}
    at::Int
end

read_json(bytes::Vector{UInt8}) = read_value(JSONReader(bytes, 1))

next_char(reader::JSONReader) = Char(reader.bytes[reader.at])

take_char!(reader::JSONReader) = Char(reader.bytes[(reader.at += 1) - 1])

"Step over the comma or the bracket before an item, and return whether an item follows."
function has_item!(reader::JSONReader, closing::Char)
    take_char!(reader) == closing && return false
    next_char(reader) == closing || return true
    reader.at += 1
    return false
end

function read_value(reader::JSONReader)::Any
    first = next_char(reader)
    first == '"' && return read_string(reader)
    if first == '['
        items = Any[]
        while has_item!(reader, ']')
            push!(items, read_value(reader))
        end
        return items
    elseif first == '{'
        names, values = Symbol[], Any[]
        while has_item!(reader, '}')
            push!(names, Symbol(read_string(reader)))
            take_char!(reader)  # the colon
            push!(values, read_value(reader))
        end
        return Fields(names, values)
    end
    from = reader.at
    while !(next_char(reader) in (',', ']', '}'))
        reader.at += 1
    end
    first in ('t', 'f', 'n') && return first == 'n' ? nothing : first == 't'
    word = String(reader.bytes[from:(reader.at - 1)])
    whole = tryparse(Int, word)
    return whole === nothing ? parse(Float64, word) : whole
end

function read_string(reader::JSONReader)
    reader.at += 1
    from, has_escapes = reader.at, false
    while (char = take_char!(reader)) != '"'
        char == '\\' && (has_escapes = true; reader.at += 1)
    end
    text = String(reader.bytes[from:(reader.at - 2)])
    # The command escapes only quotes, backslashes and control characters, and Julia writes those as JSON does.
    return has_escapes ? unescape_string(text) : text
end
