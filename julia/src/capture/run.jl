# Describe how a recording was made, for the capture's `run`.

"The name of the package that an audit loads, which has a method for each shape of its census."
const OTHERS = "OtherPackages"

is_audit(packages::Packages) = any(package -> package.name == OTHERS, packages.list)

"What was asked for. It is stored beside what happened."
struct Request
    engine::String
    packages::Vector{String}
    preload::Vector{String}
    mine::Vector{String}
    code::Union{Nothing,String}
    workload::Union{Nothing,String}
    workload_file::Union{Nothing,String}
    site_seconds::Float64
    script::Union{Nothing,String}  # its path
    folder::Union{Nothing,String}  # the request's own, if Python made it
end

"Read a request from a folder that has one file for each setting."
function Request(folder::String)
    setting(name::String) = isfile(joinpath(folder, name)) ? read(joinpath(folder, name), String) : nothing
    return Request(
        setting("engine")::String, readlines(joinpath(folder, "packages")),
        readlines(joinpath(folder, "preload")),
        readlines(joinpath(folder, "mine")), setting("code"), setting("workload"),
        setting("workload_file"), parse(Float64, setting("sites")::String), setting("script"), folder)
end

"Tell the Python side which phase has begun, as jobs/record.jl does. The user's code may have closed stderr."
function announce(folder::Union{Nothing,String}, phase::String, file::String = "phases")
    folder === nothing && return nothing
    io = open(joinpath(folder, file), "a")
    write(io, phase * "\n")
    return close(io)
end

"Return whether this process ends with the recording."
is_disposable(request::Request) = request.engine == "process" || request.engine == "juliacall"

runs_no_code(request::Request) =
    is_disposable(request) && request.code === nothing && request.workload === nothing && request.script === nothing

"Return the text of all that the user has had Julia run, or `nothing` if some of that was typed at a prompt."
function own_code(request::Request)
    is_disposable(request) || return nothing
    script = request.script
    text = script !== nothing && isfile(script) ? read(script, String) : ""
    return String[something(request.code, ""), something(request.workload, ""), text]
end

"""
Pass an error's message on to the terminal. It can quote a password, so no capture has it. Python reads it from the
request's folder.
"""
function show_message(request::Request, @nospecialize(problem))
    folder = request.folder
    folder === nothing || write(joinpath(folder, "message"), error_message(problem))
    return nothing
end

function own_package()
    project = Base.active_project()
    return project === nothing ? nothing : project_field(dirname(project), "name")
end

"Return the packages that the request names, also in its code."
named_packages(request::Request) = vcat(request.packages, packages_in(something(request.code, "")))

"Return whether a package's folder is one of the user's, and not one that Pkg has installed."
function is_developed(package::Package)
    (package.kind == "package" && isdir(package.folder) && !(package.name in ("SnoopCollapse", OTHERS))) ||
        return false
    folder = realpath(package.folder)
    return !any(
        depot ->
            isdir(joinpath(depot, "packages")) &&
            startswith(folder, joinpath(realpath(joinpath(depot, "packages")), "")),
        DEPOT_PATH
    )
end

"Return the fields of `run` that are settled when the load ends."
function run_fields(recording::Recording, request::Request, own::Union{Nothing,String}, named::Vector{String})
    before, passed = recording.loaded, self_check()
    return [
        "julia" => json(string(VERSION)), "engine" => json(request.engine), "project" => json(own),
        "packages" => json(request.packages), "preload" => json(request.preload),
        "mine" => json(request.mine),
        "named" => json(named), "code" => json(request.code),
        "already_loaded" => json(before === nothing ? String[] : already_loaded(named, before)),
        "newly_loaded" => json(before === nothing ? nothing : newly_loaded(before)),
        "flags" => json(distorting_flags()), "precompiled" => json(precompiled_since(recording.started)),
        "error" => json(recording.problem === nothing ? nothing : error_type(recording.problem)),
        "source" => json(is_quick(recording) ? "images" : "log"),
        "self_check" =>
            json(passed === nothing ? nothing : String[String(name) for name in split(passed, ',')]),
        "why_log" => json(recording.log === "" ? nothing : recording.log)]
end

function already_loaded(wanted::Vector{String}, before::Vector{Module})
    names = String[String(nameof(mod)) for mod in before]
    return String[name for name in wanted if name in names]
end

newly_loaded(before::Vector{Module}) =
    count(mod -> !is_our_package(String(nameof(mod))) && !(mod in before), Base.loaded_modules_array())

"The names of our package and of its extensions."
const OUR_PACKAGES = push!(
    String[name for name in keys(Base.parsed_toml(joinpath(@__DIR__, "..", "..", "Project.toml"))["extensions"])],
    "SnoopCollapse"
)

is_our_package(name::String) = name in OUR_PACKAGES

"Return the packages that were precompiled since `started`. Precompiling runs code, and so moves the figures."
function precompiled_since(started::Float64)
    names = String[]
    for id in keys(Base.loaded_modules)
        file = is_our_package(id.name) ? nothing : image_file(id)
        file !== nothing && started < mtime(file) <= time() && push!(names, id.name)
    end
    return sort!(names)
end

"Return those flags of this Julia under which invalidations say little about normal use."
function distorting_flags()
    options = Base.JLOptions()
    return String[
        flag for (flag, set) in [
            "--code-coverage" => options.code_coverage != 0, "--track-allocation" => options.malloc_log != 0,
            "--compiled-modules=no" => options.use_compiled_modules == 0,
            "--pkgimages=no" => options.use_pkgimages == 0,
            "--compile" => options.compile_enabled == 0 || options.compile_enabled == 3] if set
    ]
end
