"""
See which compiled code Julia throws away when packages load, why, and what to change.

    using SnoopCollapse
    r = @snoopr using ReverseDiff, UnicodePlots                # record in this session
    r = SnoopCollapse.analyze("ReverseDiff", "UnicodePlots")   # or in a fresh process
    r.summary.lost; r.groups[1]; r.plan[1]

Both give a [`Report`](@ref). See also [`why`](@ref), [`explore`](@ref), [`instances`](@ref), [`save`](@ref) and
[`test_invalidations`](@ref).
"""
module SnoopCollapse

# The recorder runs after the user's packages have loaded, so it avoids calls that their methods could invalidate:
# hence the many `isa` tests and type assertions. For the same reason a closure never captures a type: Julia would
# compile it anew for each one.
#
# With a low optimization level, what a package invalidates here all the same is quick to compile again.
Base.Experimental.@optlevel 1

using Core: CodeInstance, MethodInstance

export @snoopr

include("common_files.jl")
foreach(include, COMMON_FILES)

include("internals/heap.jl")
include("internals/images.jl")
include("internals/second_thread.jl")
include("graph/dispatch.jl")
include("graph/graph.jl")
include("capture/save.jl")
include("capture/kept_sites.jl")
include("record/audit.jl")

include("interface/finished.jl")
include("interface/fields.jl")
include("interface/command.jl")
include("interface/report.jl")
include("interface/recording.jl")
include("interface/display.jl")
include("interface/objects.jl")
include("interface/testing.jl")

declare_public(:analyze, :save, :report, :why, :explore, :instances, :causes, :test_invalidations, :command,
    :Report, :Group, :Family, :Step, :Fields, :CommandError)

include_part("piracy", "methods/piracy.jl")
include_part("matching", "graph/also_matching.jl")
include_part("graph", "graph/broken_calls.jl", "methods/definitions.jl", "internals/graph.jl")
include_part("healed", "graph/recompiled.jl")
include_part("workload", "internals/stopwatch.jl", "internals/timers.jl", "record/workload.jl",
    "time/first_calls.jl", "time/uncached.jl", "time/copies.jl", "time/user_lines.jl",
    "record/signatures.jl")
include_part("dependencies", "time/uses.jl", "packages/dependencies.jl")
include_part("startup", "time/loaded.jl")
include_part("standing", "methods/fallbacks.jl")
include_part(
    "ranges",
    "packages/syntax.jl",
    "internals/parser.jl",
    "packages/precompile_only.jl",
    "packages/declarations.jl",
    "packages/excerpts.jl",
    "methods/generating.jl"
)
include_part("sites", "inference/typed_code.jl", "internals/compiler.jl", "inference/reasons.jl",
    "inference/callers.jl", "inference/inferences.jl",
    "inference/sites.jl", "inference/origins.jl", "inference/returned_values.jl", "inference/edit_places.jl",
    "inference/stored_types.jl", "inference/narrowing.jl",
    "inference/search.jl", "inference/call_lines.jl", "inference/uncalled.jl")
include_part(
    "verdicts",
    "judge/examples.jl",
    "judge/any_machine.jl",
    "judge/fallbacks.jl",
    "judge/values.jl",
    "judge/same_code.jl",
    "judge/one_call.jl",
    "judge/deletions.jl",
    "judge/derived.jl",
    "judge/catch_alls.jl",
    "judge/verdicts.jl"
)
include_part(
    "facts",
    "inference/facts.jl",
    "judge/subjects.jl",
    "judge/variables.jl",
    "judge/observe.jl"
)
include_part("revival", "internals/past_world.jl")
include_part("rehearsal", "precompile.jl")

end
