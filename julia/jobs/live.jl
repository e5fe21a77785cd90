# Live recording for snoopcollapse.snoop(). Python calls these functions; errors go back as text.
module SnoopCollapseLive
include("../shared/interpreted.jl")
include("../shared/including.jl")
include_what_loads("../src/internals/hook.jl")
include("../shared/load.jl")

const current = Ref{Any}(nothing)

const EXECUTABLE, RELEASE = joinpath(Sys.BINDIR, Base.julia_exename()), string(VERSION)

function begin_recording(log, abilities)
    is_recording() && return false
    abilities === nothing || (ENV["SNOOPCOLLAPSE_ABILITIES"] = abilities)
    current[] = start(log ? "" : nothing)
    return true
end

end_recording() = (stop(current[], nothing); nothing)

function reason_for_failing(action)
    try
        action()
        return nothing
    catch problem
        return Base.invokelatest(sprint, showerror, problem isa LoadError ? problem.error : problem)
    end
end

evaluate(code) = reason_for_failing(() -> include_string(Main, code, "cell"))

function save_recording(folder, problem)
    recording, current[] = current[], nothing
    recording.ending[end] = problem === nothing ? nothing : String(problem)
    return reason_for_failing(() -> call_either_recorder(folder, :save_request, folder, recording))
end

end
