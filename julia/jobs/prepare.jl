# Find and precompile the packages of the request in SNOOPCOLLAPSE_REQUEST, ahead of the recording.
module SnoopCollapsePrepare
include("../shared/interpreted.jl")
include("../shared/load.jl")
include("../shared/request.jl")

attempt(() -> call_either_recorder(folder, :prepare, folder))

end
