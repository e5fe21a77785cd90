# Find and precompile the packages of the request in SNOOPCOLLAPSE_REQUEST, ahead of the recording.
module SnoopCollapsePrepare
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "load.jl"))

const folder = pop!(ENV, "SNOOPCOLLAPSE_REQUEST")
try
    call_recorder(:prepare, folder)
catch problem
    write(joinpath(folder, "failure"), Base.invokelatest(sprint, showerror, problem))
    exit(1)
end

end
