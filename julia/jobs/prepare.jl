# Find and precompile the packages of the request in SNOOPCOLLAPSE_REQUEST, ahead of the recording.
module SnoopCollapsePrepare
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "..", "shared", "load.jl"))
include(joinpath(@__DIR__, "..", "shared", "request.jl"))

attempt(() -> call_recorder(:prepare, folder))

end
