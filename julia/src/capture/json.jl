# JSON text. Values are rendered to strings as they are made.

"A JSON string. Bytes that are not UTF-8 become the text `\\xNN`."
function json(text::String)
    all(byte -> 0x20 <= byte < 0x80 && byte != UInt8('"') && byte != UInt8('\\'), codeunits(text)) &&
        return "\"" * text * "\""
    io = IOBuffer(; sizehint = sizeof(text) + 2)
    write(io, '"')
    for char in text
        if !isvalid(char)
            for byte in codeunits(string(char))
                write(io, "\\\\x", string(byte; base = 16, pad = 2))
            end
        elseif char == '"' || char == '\\'
            write(io, '\\', char)
        elseif char < ' '
            write(io, "\\u", string(UInt32(char); base = 16, pad = 4))
        else
            write(io, char)
        end
    end
    write(io, '"')
    return String(take!(io))
end

"For a path or another text whose bytes must arrive as they are."
exact(text::String) = bytes2hex(codeunits(text))

json(value::Union{Int,Bool,Float64}) = string(value)
json(::Nothing) = "null"
json(values::Vector{Int}) = json_array(String[string(value) for value in values])
json(values::Vector{String}) = json_array(String[json(value) for value in values])

"An array of values that are JSON already."
function json_array(items::Vector{String})
    bytes, at = Base.StringVector(sum(sizeof, items; init = 0) + max(length(items), 1) + 1), 1
    for item in items
        bytes[at] = UInt8(',')
        copyto!(bytes, at + 1, codeunits(item), 1, sizeof(item))
        at += sizeof(item) + 1
    end
    bytes[1], bytes[end] = UInt8('['), UInt8(']')
    return String(bytes)
end

"An object from keys and values that are JSON already."
json_object(fields::Vector{Pair{String,String}}) =
    "{" * join(String[json(key) * ":" * value for (key, value) in fields], ",") * "}"
