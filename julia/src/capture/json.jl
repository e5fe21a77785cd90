# JSON text, gzip and the atomic write. Values are rendered to strings as they are made.

"A JSON string. Bytes that are not UTF-8 become the text `\\xNN`."
function json(text::String)
    all(byte -> 0x20 <= byte < 0x80 && byte != UInt8('"') && byte != UInt8('\\'), codeunits(text)) && return "\"" * text * "\""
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

const ZLIB = Sys.iswindows() ? "libz.dll" : Sys.isapple() ? "libz.1.dylib" : "libz.so.1"

"Gzip with the zlib that ships with Julia. Without it the text stays plain, which readers accept."
function gzip(text::String)
    Libdl.dlopen(ZLIB; throw_error = false) === nothing && return Vector{UInt8}(text)
    size = Ref(ccall((:compressBound, ZLIB), Culong, (Culong,), sizeof(text)))
    packed = Vector{UInt8}(undef, size[])
    status = ccall((:compress2, ZLIB), Cint, (Ptr{UInt8}, Ref{Culong}, Ptr{UInt8}, Culong, Cint),
                   packed, size, text, sizeof(text), 6)
    status == 0 || error("zlib could not compress the capture")
    checksum = ccall((:crc32, ZLIB), Culong, (Culong, Ptr{UInt8}, Cuint), 0, text, sizeof(text))
    io = IOBuffer()
    write(io, UInt8[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff])
    write(io, packed[3:(Int(size[]) - 4)])  # the deflate stream, without zlib's header and trailer
    write(io, htol(checksum % UInt32), htol(sizeof(text) % UInt32))
    return take!(io)
end

"Write `bytes` so that `path` holds either all of them or what it held before."
function write_atomically(path::String, bytes::Vector{UInt8})
    draft = path * "." * string(getpid()) * ".tmp"
    try
        write(draft, bytes)
        filesize(draft) == length(bytes) || error("could not write " * path * ": is the disk full?")
        status = ccall(:jl_fs_rename, Int32, (Cstring, Cstring), draft, path)
        status < 0 && Base.uv_error("could not write " * path, status)
    finally
        rm(draft; force = true)
    end
    return path
end
