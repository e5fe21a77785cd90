# Julia's timers for compiling: the time of each invalidated instance that is compiled again.

@static if hasfield(CodeInstance, :time_infer_self)
    start_timers(lost::IdDict{MethodInstance,Nothing}) =
        IdDict{CodeInstance,Float64}(code => seconds_spent(code) for instance in keys(lost) for code in cached_code(instance))

    function stop_timers(lost::IdDict{MethodInstance,Nothing}, before::IdDict{CodeInstance,Float64})
        costs = Costs()
        for instance in keys(lost), code in valid_code(instance)
            seconds = seconds_spent(code) - get(before, code, 0.0)
            (seconds > 0 || !haskey(before, code)) && charge!(costs, instance, seconds)
        end
        return costs
    end
else
    # Before that, inference times each frame, but native code is timed only per entry into the
    # compiler. That time is shared among the entry's frames as their inference times are.
    const Timings = Core.Compiler.Timings

    function start_timers(::IdDict{MethodInstance,Nothing})
        path, dump = mktemp(; cleanup = false)
        Timings.reset_timings()
        ccall(:jl_dump_compiles, Cvoid, (Ptr{Cvoid},), dump.handle)
        Core.Compiler.__set_measure_typeinf(true)
        return path, dump
    end

    function stop_timers(lost::IdDict{MethodInstance,Nothing}, (path, dump)::Tuple{String,IOStream})
        costs = Costs()
        Core.Compiler.__set_measure_typeinf(false)
        ccall(:jl_dump_compiles, Cvoid, (Ptr{Cvoid},), C_NULL)
        close(dump)
        native = native_seconds(path)
        rm(path)
        entries = Timings._timings[1].children
        for i in 1:length(entries)
            entry = entries[i]
            charge_entry!(costs, lost, entry, pop!(native, dumped_name(entry.mi_info.mi), 0.0))
        end
        # Invalidated code that an earlier entry inferred, and that was compiled only when first called.
        for instance in collect(keys(costs))
            charge!(costs, instance, pop!(native, dumped_name(instance), 0.0))
        end
        Timings.reset_timings()
        return costs
    end

    "The dump's lines are nanoseconds, a tab and the signature in quotes."
    function native_seconds(path::String)
        seconds = Dict{String,Float64}()
        for line in readlines(path)
            tab = findfirst('\t', line)
            nanoseconds = tab === nothing ? nothing : tryparse(Int, line[1:prevind(line, tab)])
            nanoseconds === nothing && continue
            name = line[((tab::Int) + 1):end]
            seconds[name] = get(seconds, name, 0.0) + nanoseconds / 1e9
        end
        return seconds
    end

    dumped_name(instance::MethodInstance) = "\"" * runtime_text(instance.specTypes) * "\""

    "A frame that is not invalidated itself counts for the nearest invalidated frame that made it necessary."
    function charge_entry!(costs::Costs, lost::IdDict{MethodInstance,Nothing}, entry::Timings.Timing, native::Float64)
        own, total = Costs(), 0.0
        pending = Tuple{Timings.Timing,Union{Nothing,MethodInstance}}[(entry, nothing)]
        while !isempty(pending)
            frame, payer = pop!(pending)
            haskey(lost, frame.mi_info.mi) && (payer = frame.mi_info.mi)
            total += frame.time / 1e9
            payer === nothing || charge!(own, payer, frame.time / 1e9)
            for i in 1:length(frame.children)
                push!(pending, (frame.children[i], payer))
            end
        end
        for (instance, seconds) in own
            charge!(costs, instance, total > 0 ? seconds + native * seconds / total : 0.0)
        end
    end
end
