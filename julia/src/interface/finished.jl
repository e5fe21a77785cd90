# Fix a recording that was made in the user's own session, so that nothing which runs later can change its counts.

"""
A recording with its logs and its graph already read. The search for call sites and a workload are left until
they are asked for, since they can take long.
"""
mutable struct Finished
    const draft::Draft
    const graph::Graph
    const filter::DataFilter
    # The most seconds that the search for call sites has been given so far.
    site_seconds::Float64
end

session_request(packages::Vector{String}, workload::Union{Nothing,String}, site_seconds::Float64) =
    Request("julia", packages, String[], String[], nothing, workload, nothing, site_seconds, nothing, nothing)

"Read the logs and the graph. The recorded code names the `packages`, which the plan is then for."
function Finished(recording::Recording, packages::Vector{String})
    began, was_collecting = time(), GC.enable(false)
    try
        draft = first_stage(joinpath(mktempdir(), "capture"), recording, session_request(packages, nothing, 0.0), began)
        return Finished(draft, graph_stage!(draft), FILTER[]::DataFilter, 0.0)
    finally
        GC.enable(was_collecting)
    end
end

"Write the capture to `path`, and again after the `workload` and after the search for call sites."
function write_finished(path::String, finished::Finished, site_seconds::Float64, workload::Union{Nothing,String})
    draft = finished.draft
    draft.path, draft.request = path, session_request(draft.request.packages, workload, site_seconds)
    PROGRAM_BEGAN[] = Inf
    use_filter(finished.filter)
    empty!(draft.pending)
    workload !== nothing && draft.tables.recording.problem === nothing && push!(draft.pending, "workload")
    if site_seconds > finished.site_seconds && draft.sites != "complete"
        push!(draft.pending, "sites")
        draft.sites = "incomplete"
        filter!(timing -> !(timing.first in ("sites", "verdicts")), draft.timings)
    end
    try
        write_draft(draft)
        "workload" in draft.pending && with_running_timers(() -> add_workload!(draft, finished.graph, nothing))
        as_ours(() -> add_sites!(draft, finished.graph, nothing))
        finished.site_seconds = max(finished.site_seconds, site_seconds)
    finally
        # A workload belongs to this file alone.
        delete!(draft.fields, "workload")
        filter!(timing -> timing.first != "workload", draft.timings)
        empty!(draft.pending)
    end
    return path
end
