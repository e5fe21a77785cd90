# This is the recorder for a Julia in which the SnoopCollapse package does not load. It needs only the
# invalidation log, and is never precompiled. Its captures have the trees, and none of what the later stages add.
module SnoopCollapse

Base.Experimental.@optlevel 0

using Core: CodeInstance, MethodInstance

include("../shared/including.jl")
include("common_files.jl")
foreach(include_what_loads, COMMON_FILES)

"The parts of a capture that only the full recorder writes."
const FULL_PARTS = ["recorder", "compiled_by", "piracy", "matching", "ranges", "graph", "sites", "verdicts"]

function save_request(folder::String, @nospecialize(recording), @nospecialize(watch = nothing))
    request, reason = Request(folder), read(joinpath(folder, "unloadable"), String)
    foreach(part -> UNLOADED[part] = reason, FULL_PARTS)
    request.workload === nothing && watch === nothing || (UNLOADED["workload"] = reason)
    runs_no_code(request) || flush_open_files()
    draft = Draft(joinpath(folder, "capture"), Recording(recording), request)
    empty!(draft.pending)
    return write_draft(draft)
end

end
