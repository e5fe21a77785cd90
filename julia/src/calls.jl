# A rough reading of the logs: just enough to know which calls to look into while Julia is still
# running. The reading that the report rests on is Python's, so a slip here costs only a call site.

struct BrokenCall
    edge::Any  # a callee instance or a signature
    dependent::MethodInstance
    cause::Union{Nothing,Method}
end

struct Calls
    broken::Vector{BrokenCall}
    callers::IdDict{Any,Any}
    deleted::Vector{Method}
    logged::IdDict{MethodInstance,Nothing}  # every dependent, direct or not
end

function Calls(recording::Recording)
    calls = Calls(BrokenCall[], IdDict{Any,Any}(), Method[], IdDict{MethodInstance,Nothing}())
    scan!(calls, recording.logmeths)
    scan!(calls, recording.logedges)
    return calls
end

entry(log::Vector{Any}, i::Int) = 1 <= i <= length(log) && isassigned(log, i) ? log[i] : nothing
as_instance(@nospecialize(x)) = x isa CodeInstance ? instance_of(x) : x
callers_of(calls::Calls, callee::MethodInstance) = get!(() -> MethodInstance[], calls.callers, callee)::Vector{MethodInstance}
link!(calls::Calls, callee::MethodInstance, caller::MethodInstance) = push!(callers_of(calls, callee), caller)

function scan!(calls::Calls, log::Vector{Any})
    path, direct = Pair{Int32,MethodInstance}[], MethodInstance[]
    uncaused = Pair{Any,MethodInstance}[]
    indexed = Dict{Int32,Pair{Any,Union{Nothing,Method}}}()
    i = 1
    while i <= length(log)
        subject, tag, detail = as_instance(entry(log, i)), entry(log, i + 1), as_instance(entry(log, i + 2))
        width = 2
        if subject isa MethodInstance && tag isa Int32
            while !isempty(path) && path[end].first >= tag
                pop!(path)
            end
            isempty(path) ? push!(direct, subject) : link!(calls, path[end].second, subject)
            push!(path, tag => subject)
            calls.logged[subject] = nothing
        elseif tag === "insert_backedges_callee"
            width, matches = 4, entry(log, i + 3)
            cause = matches isa Vector{Any} ? entry(matches, 1) : matches
            cause isa Method || (cause = nothing)
            detail isa Int32 && (indexed[detail] = Pair{Any,Union{Nothing,Method}}(subject, cause))
            detail isa MethodInstance && !is_binding(subject) && push!(calls.broken, BrokenCall(subject, detail, cause))
        elseif tag === "verify_methods" && subject isa MethodInstance
            width = 3
            calls.logged[subject] = nothing
            detail isa MethodInstance && link!(calls, detail, subject)
            detail isa Int32 && haskey(indexed, detail) &&
                push!(calls.broken, BrokenCall(indexed[detail].first, subject, indexed[detail].second))
        elseif subject isa Method && tag isa String
            tag == "jl_method_table_disable" && push!(calls.deleted, subject)
            foreach(call -> push!(calls.broken, BrokenCall(call.first, call.second, subject)), uncaused)
            empty!(uncaused)
        elseif tag !== "invalidate_mt_cache"
            width = tag isa String ? 2 : 1
            if (subject isa MethodInstance || subject isa Type) && tag !== "jl_maybe_log_binding_invalidation"
                foreach(dependent -> push!(uncaused, Pair{Any,MethodInstance}(subject, dependent)), direct)
            end
            empty!(direct)
            empty!(path)
        end
        i += width
    end
    return calls
end

"How many instances go down with `instance`, counted up to `enough`."
function weight(calls::Calls, instance::MethodInstance, enough::Int = 2000)
    seen, pending = IdDict{MethodInstance,Nothing}(instance => nothing), [instance]
    while !isempty(pending) && length(seen) < enough
        for caller in callers_of(calls, pop!(pending))
            haskey(seen, caller) || (seen[caller] = nothing; push!(pending, caller))
        end
    end
    return length(seen)
end
