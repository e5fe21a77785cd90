# Save a recording, stage by stage.

const DEFAULT_SITE_SECONDS = 30.0

"With more invalidated `CodeInstance`s than this, the search for call sites will collect garbage many times."
const MANY_NODES = 3000

"""
Save the recording of jobs/record.jl or of a live block. `folder` holds one file for each setting.

jobs/script.jl also gives the stopwatch of the script that it recorded.
"""
save_request(folder::String, @nospecialize(recording), @nospecialize(watch = nothing)) =
    write_capture(joinpath(folder, "capture"), Recording(recording), Request(folder), folder, watch)

"Run one stage, and write the capture whatever comes of it."
function stage!(action::F, draft::Draft, name::String) where {F}
    began = time()
    @guarded draft.tables.gaps name nothing action()
    end_stage!(draft, name, began)
end

function end_stage!(draft::Draft, name::String, began::Float64)
    filter!(other -> other != name, draft.pending)
    push!(draft.timings, name => json(time() - began))
    write_draft(draft)
    return nothing
end

function write_capture(
    path::String,
    recording::Recording,
    request::Request,
    folder::Union{Nothing,String},
    @nospecialize(watch = nothing)
)
    began = time()
    is_disposable(request) && (request.code !== nothing || request.script !== nothing) && flush_open_files()
    # Without ballast a collection marks all that the packages brought, and outlasts the first two stages.
    was_collecting = GC.enable(false)
    has_ballast() && GC.enable(was_collecting)
    runs_no_more_code = is_disposable(request) && request.workload === nothing && watch === nothing
    local draft, graph, kept
    try
        draft = first_stage(path, recording, request, began)
        # Where the graph comes from the package images, all that it depends on is known before it is read.
        kept = is_quick(recording) ? kept_for(draft, folder) : nothing
        kept !== nothing && reuse_findings!(draft, kept) && return nothing
        announce(folder, "graph")
        graph = graph_stage!(draft)
    finally
        # Where the search for call sites follows at once, it switches the collector on when it is ready for it.
        GC.enable(was_collecting && (has_ballast() || !runs_no_more_code))
    end
    if !is_quick(recording)
        kept = kept_for(draft, folder)
        kept !== nothing && reuse_findings!(draft, kept) && return nothing
    elseif is_disposable(request) && haskey(draft.tables.gaps, "graph")
        return nothing  # Python records again, with the log, so the rest would be wasted
    end
    # The workload goes before the search for call sites, which compiles invalidated code again.
    workload_stage!(draft, graph, folder, watch)
    searched = time()
    add_sites!(draft, graph, folder)
    kept !== nothing && time() - searched < request.site_seconds && keep_findings(draft, kept)
    return nothing
end

"Write the capture with Julia's logs alone, and return its draft. Saving began at the time `began`."
function first_stage(path::String, recording::Recording, request::Request, began::Float64)
    draft = Draft(path, recording, request)
    end_stage!(draft, "capture", began)
    return draft
end

"""
Add to the capture the other methods that match the log's calls, and then the graph. Return the graph, which is
empty if it could not be read.
"""
function graph_stage!(draft::Draft)
    stage!(() -> describe_calls!(draft, draft.logs.broken, draft.logs.deleted), draft, "matching")
    graph = Ref(Graph(CodeNode[], false))
    stage!(() -> graph[] = add_graph!(draft), draft, "graph")
    return graph[]
end

"Add to the capture the script that `watch` has timed, or else run the workload if there is one."
function workload_stage!(draft::Draft, graph::Graph, folder::Union{Nothing,String}, @nospecialize(watch))
    if watch !== nothing
        stage!(() -> add_script!(draft, watch, folder::String), draft, "workload")
    elseif "workload" in draft.pending
        announce(folder, "workload")
        with_running_timers(() -> add_workload!(draft, graph, folder))
    end
    return nothing
end

function add_graph!(draft::Draft)
    needs("graph")
    graph = whole_graph(draft.tables, draft.logs, draft.index::MethodIndex, is_disposable(draft.request))::Graph
    text = graph_json!(draft.tables, graph)
    describe_calls!(
        draft,
        broken_calls(graph),
        Method[method for node in graph.nodes for call in node.broken for method in call.deleted]
    )
    draft.fields["graph"] = text
    draft.fields["definitions"] = definitions_json!(draft, graph)
    @guarded draft.tables.gaps "standing" nothing draft.fields["overlaps"] =
        overlaps_json!(draft.tables, graph)
    @guarded draft.tables.gaps "healed" nothing draft.fields["healed"] = healed_json(draft.tables)::String
    @guarded draft.tables.gaps "healed" nothing add_load_costs!(draft, draft.tables.recording.inferred)
    return graph
end

function add_load_costs!(draft::Draft, inferred::Vector{Any})
    draft.recompiled = recompiled_rows(draft.tables, inferred)
    return draft.fields["load_costs"] = load_costs_json(draft.recompiled, inferred)::String
end

function add_workload!(draft::Draft, graph::Graph, folder::Union{Nothing,String})
    began, code, gaps = time(), draft.request.workload::String, draft.tables.gaps
    watch = Ref{Any}(@guarded gaps "workload" nothing begin
        made = new_stopwatch(is_disposable(draft.request))
        # These are compiled now, so that none of our own compiling is timed.
        precompile(run_workload, (String, typeof(draft.request.workload_file)))
        precompile(Base.require, (Module, Symbol))
        precompile(stop_stopwatch, (typeof(made),))
        made
    end)
    function finish(problem::Base.RefValue{Any})
        watch[] === nothing || @guarded gaps "workload" nothing begin
            stop_stopwatch(watch[])
            reason = problem[] === nothing ? nothing : error_type(problem[])
            name = basename(something(draft.request.workload_file, "workload"))
            draft.fields["workload"] =
                workload_json(draft.tables, watch[], code, name, code, reason, folder)::String
        end
        problem[] === nothing || show_message(draft.request, problem[])
        is_disposable(draft.request) && flush_open_files()
        end_stage!(draft, "workload", began)
    end
    atexit() do
        "workload" in draft.pending || return
        finish(Ref{Any}(Some("the workload called exit()")))
        add_sites!(draft, graph, folder)
        announce(folder, "done")
    end
    watch[] === nothing || start_stopwatch(watch[])
    return finish(Ref{Any}(watch[] === nothing ? nothing : run_workload(code, draft.request.workload_file)))
end

function add_script!(draft::Draft, @nospecialize(watch), folder::String)
    file, thrown = draft.request.script::String, getfield(watch, :thrown)::Vector{Any}
    source = isfile(file) ? read(file, String) : ""
    problem = isempty(thrown) ? nothing : error_type(thrown[1])
    isempty(thrown) || show_message(draft.request, thrown[1])
    @guarded draft.tables.gaps "healed" nothing add_load_costs!(draft, inferred_while_loading(watch))
    return draft.fields["workload"] =
        workload_json(draft.tables, watch, basename(file), basename(file), source, problem, folder)::String
end

function add_sites!(draft::Draft, graph::Graph, folder::Union{Nothing,String})
    "sites" in draft.pending || return nothing
    announce(folder, "sites")
    stage!(draft, "sites") do
        @guarded draft.tables.gaps "ranges" nothing draft.fields["building"] =
            precompile_only_json!(draft, graph)::String
        @guarded draft.tables.gaps "sites" nothing draft.fields["call_lines"] = call_lines_json!(draft, graph)::String
        @guarded draft.tables.gaps "dependencies" nothing draft.fields["dependencies"] =
            dependencies_json(draft, graph)::String
        is_long = is_disposable(draft.request) && length(graph.nodes) > MANY_NODES
        untouched = is_long ? ballast() : UInt8[]
        is_disposable(draft.request) && GC.enable(true)
        in_time = GC.@preserve untouched find_sites!(draft, graph)::Bool
        draft.sites =
            !in_time ? "out_of_time" : haskey(draft.tables.gaps, "sites") ? "incomplete" : "complete"
    end
end
