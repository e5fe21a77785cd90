"""
Record the compiled code that Julia throws away, and save it for `snoopcollapse report`.

    using SnoopCollapse
    recording = @snoopr using ReverseDiff, UnicodePlots
    SnoopCollapse.save("pair.capture", recording)

The code here runs after the user's packages have loaded, so it avoids calls that their
methods could invalidate: hence the many `isa` tests and type assertions.
"""
module SnoopCollapse

using Core: CodeInstance, MethodInstance

export @snoopr

include("hook.jl")
include("recording.jl")
include("runtime.jl")
include("output.jl")
include("typenames.jl")
include("packages.jl")
include("piracy.jl")
include("bindings.jl")
include("tables.jl")
include("calls.jl")
include("matching.jl")
include("inferred.jl")
include("reasons.jl")
include("sites.jl")
include("origins.jl")
include("workload.jl")
include("save.jl")
include("prepare.jl")
include("precompile.jl")

end
