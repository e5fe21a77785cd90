# Time the load and the workload in this fresh process. Like record.jl it is interpreted, so it compiles
# nothing for them.
module SnoopCollapseTime
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/clock.jl")
include("../shared/load.jl")
include("../shared/others.jl")
include("../src/record/evaluate.jl")

run_code() = setting("code") === nothing || evaluate(setting("code"), "code", setting("code_file"))
run_workload() =
    setting("workload") === nothing || run_as_program(setting("workload"), setting("workload_file"))

"""
Time the quickest of the workload's runs that fit in a second. There is at least one.

Lowering the workload and compiling its top-level loops may take far longer than running it, and are not counted.
Julia changes lowered code as it runs it, so each run lowers its own.
"""
function warm_seconds()
    redirect_stdio(; stdout = devnull, stderr = devnull) do
        run_workload()
        file = something(setting("workload_file"), "workload")
        statements = Meta.parseall(setting("workload"); filename = file).args
        filter!(code -> code isa Expr && !(code.head in (:using, :import)), statements)
        setglobal!(Base, :PROGRAM_FILE, file)
        task_local_storage(:SOURCE_PATH, setting("workload_file"))
        Base.cumulative_compile_timing(true)
        best, ending = Inf, time() + 1
        while time() < ending
            lowered = Any[Meta.lower(Main, code) for code in statements]
            compiled = Base.cumulative_compile_time_ns()[1]
            spent = seconds_of() do
                for code in lowered
                    Core.eval(Main, code)
                end
                run_main(Main)
            end
            compiling = (Base.cumulative_compile_time_ns()[1] - compiled) / 1e9
            best = min(best, max(spent - compiling, 0.0))
        end
        return best
    end
end

setting("trace") === nothing || include("../src/internals/stopwatch.jl")

attempt() do
    watch = setting("trace") === nothing ? nothing : new_stopwatch(false, setting("trace"))
    watch === nothing || start_stopwatch(watch)
    names = [listed("preload"); listed("packages")]
    load_seconds, runs = seconds_of(() -> (foreach(load, names); run_code())), Float64[]
    setting("others") === nothing || (prepare_others(); Base.require(OTHERS))
    for _ in 1:parse(Int, setting("runs"))
        push!(runs, seconds_of(run_workload))
    end
    watch === nothing || stop_stopwatch(watch)
    warm = setting("warm") === nothing ? nothing : warm_seconds()
    compiled = watch === nothing ? () : Json(call_recorder(:compiled_json, watch))
    reply((; load = load_seconds, runs, warm, compiled))
end
exit()  # before Julia calls a `main` again

end
