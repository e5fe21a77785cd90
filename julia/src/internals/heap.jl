# Julia collects in full, and marks all that the packages brought, whenever its heap has grown by a fraction.
# Memory that is never touched costs nothing, and makes that fraction small. Without that ballast, recording
# two large packages takes up to 5% longer and about 30% more memory.
#
# jobs/record.jl includes this file before it records, so it has no docstrings and no generic code.

const BALLAST_BYTES = 536870912

has_ballast() = Base.gc_live_bytes() >= BALLAST_BYTES

# Return the ballast. It is empty if there is some already, or if it would count against a limit on the heap.
function ballast()
    has_room = ccall(:jl_gc_get_max_memory, UInt64, ()) >= 4 * BALLAST_BYTES
    return Vector{UInt8}(undef, has_room && !has_ballast() ? BALLAST_BYTES : 0)
end
