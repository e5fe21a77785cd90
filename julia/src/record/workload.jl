# What the losses cost: run the user's real work, and time the invalidated instances that compile again.
# Each moment of compiling goes to at most one instance.

const Costs = IdDict{MethodInstance,Float64}

valid_code(instance::MethodInstance) = filter(code -> code.max_world == typemax(UInt), cached_code(instance))

charge!(costs::Costs, instance::MethodInstance, seconds::Float64) = costs[instance] = get(costs, instance, 0.0) + seconds

function run_workload(code::String, file::Union{Nothing,String})
    try
        evaluate(code, "workload", file)
        return nothing
    catch problem
        return problem
    end
end

"""
Start timing a workload. The function that this returns stops, and gives the JSON: it takes what the
workload threw, or `nothing`, and may be called from `atexit`.
"""
function time_workload(tables::Tables, code::String)
    lost = IdDict{MethodInstance,Nothing}()
    for instance in keys(tables.instances.index)
        had_code(tables, instance::MethodInstance) && (lost[instance] = nothing)
    end
    Base.cumulative_compile_timing(true)
    before, timers = Base.cumulative_compile_time_ns(), start_timers(lost)
    return function (problem::Base.RefValue{Any})
        costs, after = stop_timers(lost, timers), Base.cumulative_compile_time_ns()
        Base.cumulative_compile_timing(false)
        rows = String[json_array([json(instance_row!(tables, instance)), json(seconds)]) for (instance, seconds) in costs]
        return json_object([
            "code" => json(code), "error" => json(problem[] === nothing ? nothing : error_text(problem[])),
            "compile_seconds" => json((after[1] - before[1]) / 1e9), "recompile_seconds" => json((after[2] - before[2]) / 1e9),
            "costs" => json_array(sort!(rows))])
    end
end
