# The capture while it is being made. capture/schema.py describes the file.
#
# It is written when the load ends, and again as each later stage adds to it. Each writing names the
# stages that are still to come as missing, so the file is true whenever the process ends.

const FORMAT_VERSION = 2

mutable struct Draft
    path::String
    request::Request
    const tables::Tables
    const logs::Logs
    const index::Any  # a `MethodIndex`, which the small recorder does without
    const sources::Sources
    const parsed::Any  # the syntax trees, if syntax.jl has loaded
    const edges::Table
    const removed::Table
    const run::Vector{Pair{String,String}}
    const fields::Dict{String,String}    # what the stages have added, as JSON
    const timings::Vector{Pair{String,String}}
    const pending::Vector{String}
    sites::String
    # The studied packages are those whose source is parsed and all of whose calls are searched. They are the ones
    # that the user named or can edit.
    const studied::Vector{String}
    # This has what `recompiled_rows` gives for the code that the load inferred.
    recompiled::Vector{Int}
end

function Draft(path::String, recording::Recording, request::Request)
    gaps, logs = Gaps(), Logs(recording)
    is_quick(recording) || !LACKS_LOAD_LOG && can("log") ||
        (gaps["rejected"] = "This Julia's load-time log cannot be read.")
    isempty(recording.lapses) || (gaps["log"] = lapse_text(recording))
    delete!(merge!(gaps, UNLOADED), "facts")  # which is no part of a recording
    tables = Tables(recording, logs, gaps)
    PROGRAM_BEGAN[] = is_disposable(request) ? recording.started : Inf
    use_filter(DataFilter(tables.packages, own_code(request), runs_no_code(request)))
    recording.problem === nothing || show_message(request, recording.problem)
    own = @guarded gaps "project" nothing own_package()
    named = @guarded gaps "project" request.packages named_packages(request)
    developed = @guarded gaps "project" String[] String[
        package.name for package in tables.packages.list if is_developed(package)
    ]
    studied = vcat(named, request.mine, developed, String[something(own, "Main"), "Main"])
    pending = String["matching", "graph"]
    request.workload !== nothing && recording.problem === nothing && push!(pending, "workload")
    request.site_seconds > 0 && push!(pending, "sites")
    sources = Sources(tables.packages)
    draft = Draft(path, request, tables, logs, (@guarded gaps "matching" nothing MethodIndex(recording)), sources,
        (@guarded gaps "ranges" nothing Parsed(sources, studied, recording)),
        Table(), Table(), run_fields(recording, request, own, named), Dict{String,String}(),
        ["load" => json(recording.seconds)],
        pending, request.site_seconds > 0 ? "incomplete" : "off", studied, Int[])
    draft.fields["logs"] =
        json_array([log_json!(tables, recording.logmeths), log_json!(tables, recording.logedges)])
    draft.fields["globals"] = @guarded gaps "globals" "[]" globals_json!(tables, logs)
    draft.fields["packages"] = packages_json(tables, studied, developed)
    return draft
end

function describe_calls!(draft::Draft, broken::Vector{BrokenCall}, deleted::Vector{Method})
    @guarded draft.tables.gaps "matching" nothing begin
        removed_rows!(draft.removed, draft.tables, deleted, broken)
        edge_rows!(draft.edges, draft.tables, draft.index::MethodIndex, broken)
    end
    return nothing
end

"The fields that hold times, and so differ from one recording to the next."
const MEASURED_FIELDS = ("load_costs",)

"Write the capture. The `findings` are what `findings_json` gives, here or for an earlier recording."
function write_draft(draft::Draft, findings::Vector{String} = findings_json(draft))
    parts = String["{\"format\":\"snoopcollapse-capture\",\"version\":" * json(FORMAT_VERSION), ",\"run\":", run_json(draft)]
    for name in MEASURED_FIELDS
        haskey(draft.fields, name) && push!(parts, "," * json(name) * ":" * draft.fields[name])
    end
    return write_atomically(draft.path, push!(append!(parts, findings), "}"))
end

function run_json(draft::Draft)
    gaps = copy(draft.tables.gaps)
    foreach(stage -> gaps[stage] = "Julia ended before that was done.", draft.pending)
    missing = String[
        json_object(["part" => json(part), "reason" => json(gaps[part]), "cut_short" => json(part in draft.pending)])
        for part in sort!(collect(keys(gaps)))
    ]
    ending = ["sites" => json(draft.sites), "missing" => json_array(missing), "timings" => json_object(draft.timings)]
    return json_object(vcat(draft.run, ending))
end

"""
Return as JSON the capture's tables and its fields that hold no times, each after a comma. The text is left in
parts, since joining tens of megabytes at each writing would add to the process's memory.
"""
function findings_json(draft::Draft)
    tables, parts = draft.tables, String[]
    for name in sort!(collect(keys(draft.fields)))
        name in MEASURED_FIELDS || push!(push!(parts, "," * json(name) * ":"), draft.fields[name])
    end
    for (name, table) in
        ["methods" => tables.methods, "instances" => tables.instances, "codes" => tables.codes,
        "types" => tables.types,
        "bindings" => tables.bindings, "lists" => tables.lists, "texts" => tables.texts,
        "edges" => draft.edges,
        "removed" => draft.removed]
        push!(parts, "," * json(name) * ":[")
        for (i, row) in enumerate(table.rows)
            i > 1 && push!(parts, ",")
            push!(parts, row)
        end
        push!(parts, "]")
    end
    return parts
end

"Write `parts` one after another, so that `path` holds either all of them or what it held before."
function write_atomically(path::String, parts::Vector{String})
    draft, size = path * "." * string(getpid()) * ".tmp", 0
    try
        io = open(draft, "w")
        try
            for part in parts
                size += sizeof(part)
                write(io, part)
            end
        finally
            close(io)
        end
        filesize(draft) == size || error("could not write " * path * ": is the disk full?")
        status = ccall(:jl_fs_rename, Int32, (Cstring, Cstring), draft, path)
        status < 0 && Base.uv_error("could not write " * path, status)
    finally
        isfile(draft) && rm(draft)
    end
    return path
end
