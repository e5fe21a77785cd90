# Write JSON. Values are rendered to strings as they are made. The jobs interpret this file, so it has plain
# loops, and calls what Julia's own image has compiled.

const PLAIN = " !#\$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz{|}~"

needs_no_escape(text::String) = ccall(:strspn, Int, (Ptr{UInt8}, Ptr{UInt8}), text, PLAIN) == sizeof(text)

"Return a text as a JSON string. Bytes that are not UTF-8 become the text `\\xNN`."
function json(text::String)
    needs_no_escape(text) && return "\"" * text * "\""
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

"Return as JSON the bytes of a path, or of another text that must arrive unchanged, in hex."
exact(text::String) = bytes2hex(Vector{UInt8}(text))

json(value::Union{Int,Bool,Float64}) = string(value)
json(::Nothing) = "null"
json(values::Vector{Int}) = json_array(String[string(value) for value in values])
json(values::Vector{String}) = json_array(String[json(value) for value in values])

"Return as JSON an array of values that are JSON already."
json_array(items::Vector{String}) = enclosed("[", items, "]")

"Return as JSON an object from keys, and from values that are JSON already."
function json_object(fields::Vector{Pair{String,String}})
    items = String[]
    for i in 1:length(fields)
        push!(items, json(getfield(fields[i], 1)) * ":" * getfield(fields[i], 2))
    end
    return enclosed("{", items, "}")
end

function enclosed(open::String, items::Vector{String}, close::String)
    size = length(items) + 2
    for item in items
        size += sizeof(item)
    end
    io = IOBuffer(; sizehint = size)
    write(io, open)
    for item in items
        position(io) > 1 && write(io, ",")
        write(io, item)
    end
    write(io, close)
    return String(take!(io))
end
