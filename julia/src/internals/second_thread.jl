# Work ahead on a second thread. It only finds answers that the first would find too, and keeps them for when they
# are asked for. So the capture is the same with it and without.

"""
Return whether there is a second thread to use. From 1.12 on, Julia starts with one, and can look up methods and
infer on several at once.
"""
has_second_thread() = HAS_EDGES && Threads.nthreads(:default) + Threads.nthreads(:interactive) > 1

"""
Call `action` with a channel. While it runs, another thread calls `prepare` on each item that is put there,
if there is such a thread and it is `wanted`.
"""
function with_second_thread(action::F, prepare::P, wanted::Bool) where {F,P}
    items = Channel{Any}(typemax(Int))
    work = () -> prepare_each(prepare, items)
    precompile(work, ())  # into our image, as precompiling has no second thread to run it on
    if wanted && has_second_thread()
        task = Task(work, 16 * 2^20)
        task.sticky = false
        @static HAS_EDGES && Threads._spawn_set_thrpool(task, :default)
        schedule(task)
    end
    try
        return action(items)
    finally
        close(items)
    end
end

function prepare_each(prepare::P, items::Channel{Any}) where {P}
    while isopen(items)
        try
            prepare(take!(items))
        catch  # the channel was closed; or whoever asks for this answer meets the same error, and reports it
        end
    end
end

"A cache that both threads may add to."
struct SharedCache
    lock::ReentrantLock
    values::IdDict{Any,Any}
end
SharedCache() = SharedCache(ReentrantLock(), IdDict{Any,Any}())

"Return the value for `key`, or `missing`."
cached(cache::SharedCache, @nospecialize(key)) = @lock cache.lock get(cache.values, key, missing)

"Keep a value, unless the other thread was quicker. Return the one that is kept."
cache!(cache::SharedCache, @nospecialize(key), @nospecialize(value)) =
    @lock cache.lock get!(cache.values, key, value)
