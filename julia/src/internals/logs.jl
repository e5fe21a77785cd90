# Read Julia's logs. This is the only code in Julia that does. capture/log.py has their grammar.

struct BrokenCall
    edge::Any  # a callee instance or a signature
    dependent::MethodInstance
    causes::Vector{Method}
    deleted::Bool
    at_load::Bool
end

struct Logs
    broken::Vector{BrokenCall}
    callers::IdDict{Any,Any}             # by callee, a vector of instances
    dropped::Vector{MethodInstance}      # the dependents in loaded code, direct or not
    worlds::Vector{UInt}                 # for each of them, the last world before its cause
    failed::IdDict{Any,Any}              # up to 1.11: by (edge, its number in its package), the new matches
    rejected::Vector{Any}                # instances up to 1.11, and code from 1.12 on
    deleted::Vector{Method}
    redefined::Vector{Any}               # the past partitions of bindings that cost code
    reading_globals::Vector{Method}      # of the `method_globalref` records
end

function Logs(recording::Recording)
    logs = Logs(BrokenCall[], IdDict{Any,Any}(), MethodInstance[], UInt[], IdDict{Any,Any}(),
        Any[], Method[], Any[], Method[])
    read_log!(logs, recording.logmeths)
    read_log!(logs, recording.logedges)
    return logs
end

entry(log::Vector{Any}, i::Int) = 1 <= i <= length(log) && isassigned(log, i) ? log[i] : nothing
as_instance(@nospecialize(x)) = x isa CodeInstance ? instance_of(x) : x
callers_of(logs::Logs, callee::MethodInstance) =
    get!(() -> MethodInstance[], logs.callers, callee)::Vector{MethodInstance}

"Return the methods among a record's new matches."
function methods_in(@nospecialize(matches))
    found = Method[]
    items = matches isa Vector{Any} ? matches : Any[matches]
    for i in 1:length(items)
        item = entry(items, i)
        item isa Core.MethodMatch && (item = item.method)
        item isa Method && push!(found, item)
    end
    return found
end

function read_log!(logs::Logs, log::Vector{Any})
    path, direct = Pair{Int32,MethodInstance}[], MethodInstance[]
    uncaused = Pair{Any,MethodInstance}[]
    indexed = Dict{Int32,Pair{Any,Vector{Method}}}()
    i = 1
    while i <= length(log)
        subject, tag, detail = as_instance(entry(log, i)), entry(log, i + 1), as_instance(entry(log, i + 2))
        width = 2
        if subject isa MethodInstance && tag isa Int32
            while !isempty(path) && path[end].first >= tag
                pop!(path)
            end
            push!(isempty(path) ? direct : callers_of(logs, path[end].second), subject)
            push!(path, tag => subject)
            push!(logs.dropped, subject)
        elseif tag === "insert_backedges_callee"
            width, causes = 4, methods_in(entry(log, i + 3))
            if detail isa Int32
                indexed[detail] = Pair{Any,Vector{Method}}(subject, causes)
                logs.failed[Pair{Any,Int32}(subject, detail)] = causes
            end
            detail isa MethodInstance && !is_binding(subject) &&
                push!(logs.broken, BrokenCall(subject, detail, causes, false, true))
        elseif tag === "verify_methods" && subject isa MethodInstance
            width = 3
            push!(logs.rejected, entry(log, i))
            detail isa MethodInstance && push!(callers_of(logs, detail), subject)
            detail isa Int32 && haskey(indexed, detail) &&
                push!(
                    logs.broken,
                    BrokenCall(indexed[detail].first, subject, indexed[detail].second, false, true)
                )
        elseif tag === "method_globalref" && subject isa Method
            width = 4
            push!(logs.reading_globals, subject)
        elseif subject isa Method && tag isa String
            deleted = tag == "jl_method_table_disable"
            deleted && push!(logs.deleted, subject)
            while length(logs.worlds) < length(logs.dropped)
                push!(
                    logs.worlds,
                    deleted && isdefined(subject, :deleted_world) ? getfield(subject, :deleted_world)::UInt :
                    subject.primary_world - 1
                )
            end
            for call in uncaused
                push!(logs.broken, BrokenCall(call.first, call.second, Method[subject], deleted, false))
            end
            empty!(uncaused)
        elseif tag !== "invalidate_mt_cache"
            width = tag isa String ? 2 : 1
            if tag === "jl_maybe_log_binding_invalidation"
                is_partition(subject) && push!(logs.redefined, subject)
            elseif subject isa MethodInstance || subject isa Type
                foreach(dependent -> push!(uncaused, Pair{Any,MethodInstance}(subject, dependent)), direct)
            end
            empty!(direct)
            empty!(path)
        end
        i += width
    end
    return logs
end
