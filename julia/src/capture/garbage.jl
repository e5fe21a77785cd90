# Collect the recorder's garbage early. The recorder makes it fast, and Julia's own answer would be to double its
# heap.

"""
Return how many bytes of garbage may build up. That is a share of the process's size, since each collection takes
longer in a large process, and garbage matters less there.
"""
garbage_allowed() = Int64(Sys.maxrss() ÷ 13)

"The bytes that were live after our last collection."
const LIVE_BYTES = Threads.Atomic{Int64}(typemax(Int64))

"Collect the young objects, if enough of them have been made. Either thread may call this."
function collect_garbage()
    live = Base.gc_live_bytes()
    before = Threads.atomic_min!(LIVE_BYTES, live)
    garbage = live - before
    # Asking for the process's size is a system call, and no process is so small that less than this is too much.
    garbage > 2^24 && garbage > garbage_allowed() || return nothing
    Threads.atomic_cas!(LIVE_BYTES, before, typemax(Int64)) == before && GC.gc(false)
    return nothing
end
