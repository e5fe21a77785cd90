# Flush the user's open files before our stages begin. Julia flushes a file that is left open only as it exits,
# and a stage may be cut short or crash before that.

const HOLDS_NO_FILE =
    Union{Type,TypeVar,String,Symbol,Method,MethodInstance,CodeInstance,Core.CodeInfo,Core.TypeName,Core.MethodTable}

"Write out what the user's code has left in the buffers of its open files."
function flush_open_files()
    GC.gc()  # which closes the files that nothing refers to
    pending, seen = Any[stdout, stderr, Base.CoreLogging], IdDict{Any,Nothing}(Base => nothing, Core => nothing)
    append!(pending, Base.loaded_modules_array())
    while !isempty(pending)
        object = pop!(pending)
        (object isa HOLDS_NO_FILE || isbitstype(typeof(object)) || haskey(seen, object)) && continue
        ismutable(object) && (seen[object] = nothing)
        if object isa IOStream
            ccall(:ios_flush, Cint, (Ptr{Cvoid},), object.ios)  # `flush` could wait for a task that never goes on
        elseif object isa Module
            foreach(name -> push!(pending, getglobal(object, name)), defined_names(object))
        else
            push_parts!(pending, object)
        end
    end
    return ccall(:fflush, Cint, (Ptr{Cvoid},), C_NULL)  # those of C libraries
end
