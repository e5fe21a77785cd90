# What the losses cost: run the user's real work, and time the lost instances that compile again.
# Each moment of compiling goes to at most one instance.

const Costs = IdDict{MethodInstance,Float64}

valid_code(instance::MethodInstance) = filter(code -> code.max_world == typemax(UInt), cached_code(instance))

charge!(costs::Costs, instance::MethodInstance, seconds::Float64) = costs[instance] = get(costs, instance, 0.0) + seconds

function run_workload(code::String)
    try
        Base.invokelatest(include_string, Main, code, "workload")
        return nothing
    catch problem
        return problem
    end
end

@static if hasfield(CodeInstance, :time_infer_self)
    # From 1.12 on, each piece of code knows how long it took, in seconds, as the bits of a Float16.
    half(bits::UInt16) = Float64(reinterpret(Float16, bits))
    seconds_spent(code::CodeInstance) = half(code.time_infer_self) + half(code.time_compile)

    function measure!(costs::Costs, lost::IdDict{MethodInstance,Nothing}, workload::String)
        before = IdDict{CodeInstance,Float64}(code => seconds_spent(code) for instance in keys(lost) for code in cached_code(instance))
        problem = run_workload(workload)
        for instance in keys(lost), code in valid_code(instance)
            seconds = seconds_spent(code) - get(before, code, 0.0)
            (seconds > 0 || !haskey(before, code)) && charge!(costs, instance, seconds)
        end
        return problem
    end
else
    # Before that, inference times each frame, but native code is timed only per entry into the
    # compiler. That time is shared among the entry's frames as their inference times are.
    const Timings = Core.Compiler.Timings

    function measure!(costs::Costs, lost::IdDict{MethodInstance,Nothing}, workload::String)
        path, dump = mktemp(; cleanup = false)
        Timings.reset_timings()
        ccall(:jl_dump_compiles, Cvoid, (Ptr{Cvoid},), dump.handle)
        Core.Compiler.__set_measure_typeinf(true)
        problem = run_workload(workload)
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
        # Lost code that an earlier entry inferred, and that was compiled only when first called.
        for instance in collect(keys(costs))
            charge!(costs, instance, pop!(native, dumped_name(instance), 0.0))
        end
        Timings.reset_timings()
        return problem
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

    function dumped_name(instance::MethodInstance)
        stream = IOStream("")
        ccall(:ios_mem, Ptr{Cvoid}, (Ptr{Cvoid}, UInt), stream.ios, 0)
        ccall(:jl_static_show, Csize_t, (Ptr{Cvoid}, Any), stream.ios, instance.specTypes)
        return "\"" * String(take!(stream)) * "\""
    end

    "A frame that is not lost itself counts for the nearest lost frame that made it necessary."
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

function workload_json!(tables::Tables, calls::Calls, code::String)
    lost = IdDict{MethodInstance,Nothing}()
    for instance in keys(calls.logged)
        had_code(tables, instance) && (lost[instance] = nothing)
    end
    costs = Costs()
    Base.cumulative_compile_timing(true)
    before = Base.cumulative_compile_time_ns()
    # On Julia 1.9 the timers stand still in the task that ran the recording script.
    problem = VERSION < v"1.10-" ? fetch(schedule(Task(() -> measure!(costs, lost, code), 16 * 2^20))) : measure!(costs, lost, code)
    after = Base.cumulative_compile_time_ns()
    Base.cumulative_compile_timing(false)
    rows = String[json_array([json(instance_row!(tables, instance)), json(seconds)]) for (instance, seconds) in costs]
    return json_object([
        "code" => json(code), "error" => json(problem === nothing ? nothing : error_text(problem)),
        "compile_seconds" => json((after[1] - before[1]) / 1e9), "recompile_seconds" => json((after[2] - before[2]) / 1e9),
        "costs" => json_array(sort!(rows))])
end
