# The capture file. docs/formats.md describes it.

const FORMAT_VERSION = 1
const DEFAULT_SITE_SECONDS = 30.0

"What was asked for, to be stored beside what happened."
struct Request
    engine::String
    packages::Vector{String}
    preload::Vector{String}
    code::Union{Nothing,String}
    workload::Union{Nothing,String}
    site_seconds::Float64
end

"""
    save(path, recording; sites = $DEFAULT_SITE_SECONDS, workload = nothing) -> path

Write a capture for `snoopcollapse report`. `recording` comes from [`@snoopr`](@ref), or from
SnoopCompileCore's `@snoopr` or `@snoop_invalidations`.

- `sites`: the most seconds to spend on finding call sites; `0` for none, `Inf` for no limit.
- `workload`: Julia code, as a string, to run first in order to time what it compiles again.
"""
function save(path::AbstractString, @nospecialize(recording); sites::Real = DEFAULT_SITE_SECONDS,
              workload::Union{Nothing,AbstractString} = nothing)
    request = Request("julia", String[], String[], nothing, workload === nothing ? nothing : String(workload), Float64(sites))
    return write_capture(String(path), Recording(recording), request, false)
end

"Tell the Python side which phase has begun. scripts/record.jl writes the same line."
announce(phase::String) = ccall(:jl_safe_printf, Cvoid, (Cstring, Cstring...), "\x1esnoopcollapse:%s\n", phase)

"The entry point of scripts/record.jl and of live recording: `folder` holds one file per setting."
function save_request(folder::String, @nospecialize(recording), verbose::Bool)
    setting(name::String) = isfile(joinpath(folder, name)) ? read(joinpath(folder, name), String) : nothing
    request = Request(
        setting("engine")::String, readlines(joinpath(folder, "packages")), readlines(joinpath(folder, "preload")),
        setting("code"), setting("workload"), parse(Float64, setting("sites")::String))
    return write_capture(joinpath(folder, "capture"), Recording(recording), request, verbose)
end

function write_capture(path::String, recording::Recording, request::Request, verbose::Bool)
    began = time()
    tables, calls = Tables(recording), Calls(recording)
    precompiled = precompiled_since(recording.started)
    fields = [
        "logs" => json_array([log_json!(tables, recording.logmeths), log_json!(tables, recording.logedges)]),
        "globals" => globals_json!(tables), "removed" => removed_json!(tables, calls), "edges" => edges_json!(tables, calls)]
    timings = ["load" => json(recording.seconds), "capture" => json(time() - began)]
    # The workload goes before the search for call sites, which compiles lost code again.
    if request.workload !== nothing && recording.problem === nothing
        verbose && announce("workload")
        began = time()
        push!(fields, "workload" => workload_json!(tables, calls, request.workload::String))
        push!(timings, "workload" => json(time() - began))
    end
    verbose && request.site_seconds > 0 && announce("sites")
    began = time()
    searches, out_of_time = searches_json!(tables, calls, request.site_seconds, request.engine in ("process", "juliacall"))
    push!(timings, "sites" => json(time() - began))

    project = Base.active_project()
    own = project === nothing ? nothing : project_field(dirname(project), "name")
    wanted = vcat(request.packages, packages_in(something(request.code, "")))
    studied(package::Package) = package.name === own || package.name in wanted
    before = recording.loaded
    run = json_object([
        "julia" => json(string(VERSION)), "engine" => json(request.engine), "project" => json(own),
        "packages" => json(request.packages), "preload" => json(request.preload), "code" => json(request.code),
        "already_loaded" => json(before === nothing ? String[] : already_loaded(wanted, before)),
        "newly_loaded" => json(before === nothing ? nothing : newly_loaded(before)),
        "flags" => json(distorting_flags()), "precompiled" => json(precompiled),
        "error" => json(recording.problem === nothing ? nothing : error_text(recording.problem)),
        "sites" => json(request.site_seconds <= 0 ? "off" : out_of_time ? "out_of_time" : "complete"),
        "timings" => json_object(timings)])
    text = json_object(vcat([
        "format" => json("snoopcollapse-capture"), "version" => json(FORMAT_VERSION), "run" => run,
        "packages" => json_array(String[package_row(package, studied(package)) for package in tables.packages.list]),
        "methods" => json_array(tables.methods.rows), "instances" => json_array(tables.instances.rows),
        "codes" => json_array(tables.codes.rows), "types" => json_array(tables.types.rows),
        "bindings" => json_array(tables.bindings.rows), "lists" => json_array(tables.lists.rows),
        "texts" => json_array(tables.texts.rows), "searches" => searches], fields))
    return write_atomically(path, gzip(text))
end

function already_loaded(wanted::Vector{String}, before::Vector{Module})
    names = String[String(nameof(mod)) for mod in before]
    return String[name for name in wanted if name in names]
end

newly_loaded(before::Vector{Module}) = count(mod -> mod !== SnoopCollapse && !(mod in before), Base.loaded_modules_array())

"The packages precompiled since `started`. Precompiling runs code, and so moves the figures."
function precompiled_since(started::Float64)
    names = String[]
    for id in keys(Base.loaded_modules)
        file = id.name == "SnoopCollapse" ? nothing : image_file(id)
        file !== nothing && started < mtime(file) <= time() && push!(names, id.name)
    end
    return sort!(names)
end

"The options of this Julia under which invalidations say little about normal use."
function distorting_flags()
    options = Base.JLOptions()
    return String[flag for (flag, set) in [
        "--code-coverage" => options.code_coverage != 0, "--track-allocation" => options.malloc_log != 0,
        "--compiled-modules=no" => options.use_compiled_modules == 0, "--pkgimages=no" => options.use_pkgimages == 0,
        "--compile" => options.compile_enabled == 0 || options.compile_enabled == 3] if set]
end
