# Record in the Julia that juliacall embeds, for snoopcollapse.snoop(). Python calls these functions, and errors
# go back as text.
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
    THROWN[] = nothing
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

# This holds what the last cell's code threw.
const THROWN = Ref{Any}(nothing)

function evaluate(code)
    reason_for_failing() do
        try
            include_string(Main, code, "cell")
        catch problem
            THROWN[] = problem
            rethrow()
        end
    end
end

"Write the capture into `folder`. `python_error` is the type of the exception that ended the block, if one did."
function save_recording(folder, python_error)
    recording, current[] = current[], nothing
    recording.ending[end] =
        THROWN[] !== nothing ? THROWN[] : python_error === nothing ? nothing : Some("It raised $python_error.")
    return reason_for_failing(() -> call_either_recorder(folder, :save_request, folder, recording))
end

end
