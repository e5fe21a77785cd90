"""
Record the compiled code that Julia throws away, and save it for `snoopcollapse report`.

    using SnoopCollapse
    recording = @snoopr using ReverseDiff, UnicodePlots
    SnoopCollapse.save("pair.capture", recording)

The code here runs after the user's packages have loaded, so it avoids calls that their
methods could invalidate: hence the many `isa` tests and type assertions. For the same reason a
closure never captures a type: Julia would compile it anew for each one.
"""
module SnoopCollapse

using Core: CodeInstance, MethodInstance

export @snoopr

include("hook.jl")
include("evaluate.jl")
include("recording.jl")
include("gaps.jl")
include("runtime.jl")
include("output.jl")
include("typenames.jl")
include("images.jl")
include("packages.jl")
include("files.jl")
include("bindings.jl")
include("logs.jl")
include("tables.jl")
include("checksums.jl")
include("rivals.jl")
include("graph.jl")
include("run.jl")
include("draft.jl")
include("save.jl")
include("prepare.jl")
include("report.jl")

include_part("piracy", "piracy.jl")
include_part("matching", "matching.jl")
include_part("graph", "breakages.jl", "definitions.jl", HAS_EDGES ? "edges.jl" : "backedges.jl")
include_part("healed", "healing.jl")
include_part("workload", "workload.jl")
include_part("standing", "standing.jl")
include_part("ranges", "ranges.jl", "buildtime.jl")
include_part("sites", "inferred.jl", "reasons.jl", "callers.jl", "sites.jl", "origins.jl", "search.jl")
include_part("facts", "methods.jl", "facts.jl")
HAS_EDGES && include_part("revival", "revival.jl")
include_part("rehearsal", "precompile.jl")

end
