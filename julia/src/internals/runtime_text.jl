"Return the text of any object, as Julia's runtime prints it."
function runtime_text(@nospecialize(object))
    stream = IOStream("")
    ccall(:ios_mem, Ptr{Cvoid}, (Ptr{Cvoid}, UInt), stream.ios, 0)
    ccall(:jl_static_show, Csize_t, (Ptr{Cvoid}, Any), stream.ios, object)
    return String(take!(stream))
end
