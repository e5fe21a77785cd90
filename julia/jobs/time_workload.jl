# Time the load and the workload in this fresh process. Like record.jl it is interpreted, so it compiles
# nothing for them.
module SnoopCollapseTime
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/load.jl")
include("../shared/others.jl")
include("../src/record/evaluate.jl")

run_code() = setting("code") === nothing || evaluate(setting("code"), "code", setting("code_file"))
run_workload() =
    setting("workload") === nothing || run_as_program(setting("workload"), setting("workload_file"))

function seconds(action)
    began = time_ns()
    action()
    return (time_ns() - began) / 1e9
end

"""
The quickest of the runs that fit in a second, and of at least one. What they print is dropped. The workload
is lowered only once, since that may take far longer than running it.
"""
function warm_seconds()
    redirect_stdout(devnull) do
        run_workload()
        file = something(setting("workload_file"), "workload")
        statements = Meta.parseall(setting("workload"); filename = file).args
        lowered = Any[]
        for code in statements
            code isa Expr && !(code.head in (:using, :import)) && push!(lowered, Meta.lower(Main, code))
        end
        setglobal!(Base, :PROGRAM_FILE, file)
        best, ending = Inf, time() + 1
        while time() < ending
            began = time_ns()
            for code in lowered
                Core.eval(Main, code)
            end
            run_main(Main)
            best = min(best, (time_ns() - began) / 1e9)
        end
        return best
    end
end

include("../shared/signatures.jl")

attempt() do
    trace = setting("trace")
    names = [listed("preload"); listed("packages")]
    load_seconds, runs = seconds(() -> (foreach(load, names); run_code())), Float64[]
    setting("others") === nothing || (prepare_others(); Base.require(OTHERS))
    before = trace === nothing ? nothing : Base.invokelatest(Signatures.native)
    for _ in 1:parse(Int, setting("runs"))
        push!(runs, seconds(run_workload))
    end
    warm, signatures = setting("warm") === nothing ? nothing : warm_seconds(), String[]
    if trace !== nothing
        found = Base.invokelatest(Signatures.portable, isfile(trace) ? read(trace, String) : "", before)
        # There are too many for interpreted code.
        signatures = Json(call_recorder(:json, Vector{String}(found)))
    end
    reply((; load = load_seconds, runs, warm, signatures))
end
exit()  # before Julia calls a `main` again

end
