# Share work with a second thread. The work only fills caches, and all of it is done before the first thread reads
# them. So the capture is the same with one thread as with two. Without the second, recording two large
# packages takes 8% to 10% longer.

"From 1.12 on, Julia can look up methods and infer on several threads at once, and it starts with a second one."
has_second_thread() = HAS_EDGES && Threads.nthreads(:default) + Threads.nthreads(:interactive) > 1

"""
Call `action(i, thread)` for each `i` in `1:count`, where `thread` is 1 or 2, and return when all calls have ended.

The second thread helps if there is one and it `is_wanted`. An error in `action` is ignored, since whoever asks for
that answer meets it again and reports it.
"""
function share_work(action::F, count::Int, is_wanted::Bool) where {F}
    taken, is_helping = Threads.Atomic{Int}(0), Threads.Atomic{Bool}(false)
    function help()
        is_helping[] = true
        try
            take_work(action, taken, count, 2)
        finally
            is_helping[] = false
        end
    end
    if is_wanted && count > 1 && has_second_thread()
        helper = Task(help, 16 * 2^20)
        helper.sticky = false
        @static HAS_EDGES && Threads._spawn_set_thrpool(helper, :default)
        schedule(helper)
    end
    try
        take_work(action, taken, count, 1)
    finally
        taken[] = count
        # This does not `wait` for the task. That would run the tasks that the user's code has left, and one of
        # those may keep the helper from ever starting.
        while is_helping[]
            Libc.systemsleep(0.0002)
            GC.safepoint()
        end
    end
    return nothing
end

@noinline function take_work(action::F, taken::Threads.Atomic{Int}, count::Int, thread::Int) where {F}
    while (i = Threads.atomic_add!(taken, 1) + 1) <= count
        try
            action(i, thread)
        catch problem
            problem isa InterruptException && rethrow()
        end
    end
    return nothing
end

"A cache that both threads may add to. Its lock never yields to another task."
struct SharedCache
    lock::Threads.SpinLock
    values::IdDict{Any,Any}
end
SharedCache() = SharedCache(Threads.SpinLock(), IdDict{Any,Any}())

"Return the value for `key`, or `missing`."
cached(cache::SharedCache, @nospecialize(key)) = @lock cache.lock get(cache.values, key, missing)

"Keep a value, unless the other thread was quicker. Return the one that is kept."
cache!(cache::SharedCache, @nospecialize(key), @nospecialize(value)) =
    @lock cache.lock get!(cache.values, key, value)
