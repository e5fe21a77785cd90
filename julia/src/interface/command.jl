# Find the `snoopcollapse` command of this package's own revision, and ask it questions. All the analysis and all
# the layout are there. snoopcollapse/cli/from_julia.py has the other side.

# This is no constant, since a depot can move with its precompiled code.
package_folder() = pkgdir(SnoopCollapse)::String

const PACKAGE_UUID = "5c1a7e0d-3b8f-4c62-9d41-7f2e6a90b3c5"

"The `snoopcollapse` command could not be had, or it has refused. The message says what to do."
struct CommandError <: Exception
    message::String
end

Base.showerror(io::IO, error::CommandError) = print(io, error.message)

"The load path and the active project at the time when this package was loaded. They say where it came from."
const LOADED_WITH = Any[String[], nothing]

function __init__()
    LOADED_WITH[1], LOADED_WITH[2] = copy(LOAD_PATH), Base.ACTIVE_PROJECT[]
    return nothing
end

"The command that was found on PATH or in the depot, once it has been looked for."
const FOUND = Ref{Union{Nothing,Cmd}}(nothing)

"""
    SnoopCollapse.command() -> Cmd

Return the `snoopcollapse` command, for those of its jobs that have no Julia function:

    run(`\$(SnoopCollapse.command()) fix --test`)

It is the one that `SNOOPCOLLAPSE_COMMAND` names, or the one on PATH if that is of this package's revision. Otherwise
it is installed into the depot on first use, which needs uv or Python 3.11.
"""
function command()
    named = get(ENV, "SNOOPCOLLAPSE_COMMAND", "")
    if !isempty(named)
        path = Sys.which(named)
        path === nothing && throw(CommandError("SNOOPCOLLAPSE_COMMAND is $(repr(named)), which is no program. " *
            "Give it the path of the snoopcollapse command, or unset it."))
        return Cmd([path])
    end
    FOUND[] === nothing && (FOUND[] = as_ours(find_command))
    return FOUND[]::Cmd
end

function find_command()
    folder = installation_folder()
    python = joinpath(folder, "venv", Sys.iswindows() ? "Scripts/python.exe" : "bin/python")
    # An upgrade of the system's Python can break a virtual environment, whose Python is then a dead link.
    if !(isfile(joinpath(folder, "complete")) && isfile(python))
        on_path = Sys.which("snoopcollapse")
        on_path !== nothing && has_our_source(Cmd([on_path])) && return Cmd([on_path])
        install_command(folder, python)
    end
    return `$python -I -X utf8 -m snoopcollapse`
end

"""
Return the folder for this copy's own command. Pkg gives each revision a folder of its own. A dev'ed copy runs the
Python beside it, so its command is installed again only when its dependencies change.
"""
function installation_folder()
    dependencies = joinpath(dirname(package_folder()), "pyproject.toml")
    key = Base._crc32c(package_folder() * (isfile(dependencies) ? read(dependencies, String) : ""))
    return joinpath(DEPOT_PATH[1], "scratchspaces", PACKAGE_UUID, "command-" * string(key; base = 16))
end

"Return whether a command has the same Julia source as this package, and so is of the same revision."
function has_our_source(candidate::Cmd)
    question = `$candidate --from-julia $(json_object(["ask" => json("Source")]))`
    answer = IOBuffer()
    success(pipeline(addenv(question, "SNOOPCOLLAPSE_JULIA_PACKAGE" => ""); stdout = answer)) || return false
    theirs = read_json(take!(answer)).result::String
    sources(folder::String) = [read(file) for part in ("src", "jobs", "shared") for file in sort!(julia_files_in(joinpath(folder, part)))]
    return sources(theirs) == sources(package_folder())
end

"Install the command in another process, since that needs Pkg and LibGit2, which must not be loaded into this one."
function install_command(folder::String, python::String)
    project = LOADED_WITH[2] === nothing ? `` : `--project=$(LOADED_WITH[2])`
    script = joinpath(package_folder(), "install", "command.jl")
    installer = addenv(`$(julia_executable()) --startup-file=no --compile=min $project $script $folder $python`,
        julia_variables(LOADED_WITH[1]::Vector{String})...)
    status, reason = output_of(installer)
    status == 0 || throw(CommandError(isempty(reason) ? "The snoopcollapse command could not be installed." : String(reason)))
    return nothing
end

julia_executable() = joinpath(Sys.BINDIR, Base.julia_exename())

"Return the variables with which another Julia finds the same packages as this one."
function julia_variables(load_path::Vector{String} = LOAD_PATH)
    separator = Sys.iswindows() ? ";" : ":"
    return "JULIA_LOAD_PATH" => join([load_path; "@stdlib"], separator), "JULIA_DEPOT_PATH" => join(DEPOT_PATH, separator)
end

"Return a program's exit code and its output. Its progress goes to our `stderr`, and it ends if we are interrupted."
function output_of(program::Cmd)
    output = Pipe()
    process = run(pipeline(program; stdin = devnull, stdout = output, stderr); wait = false)
    try
        close(output.in)
        bytes = read(output)
        wait(process)
        return success(process) ? 0 : max(process.exitcode, 1), bytes
    finally
        process_running(process) && kill(process)
    end
end

"Return the command with these arguments. It uses this Julia's packages, and suggests Julia code in its reports."
our_command(arguments::Vector{String}) =
    addenv(`$(command()) $arguments`, julia_variables()..., "SNOOPCOLLAPSE_JULIA_PACKAGE" => package_folder())

"Ask the command a question, whose `fields` are JSON already, and return its answer."
function ask(question::String, fields::Pair{String,String}...)
    as_ours() do
        status, bytes = output_of(our_command(["--from-julia", json_object(["ask" => json(question), fields...])]))
        status == 130 && throw(InterruptException())
        isempty(bytes) && throw(CommandError("The snoopcollapse command failed with exit code $status. Its own " *
            "message is above. If SNOOPCOLLAPSE_COMMAND is set, check that it names this package's revision."))
        answer = read_json(bytes)::Fields
        return status == 0 ? answer.result : throw(CommandError(answer.error::String))
    end
end

"Return the value of a keyword as JSON. A module or a symbol stands for its name."
setting_json(value::Union{Nothing,Bool}) = json(value)
setting_json(value::Real) = json(min(Float64(value), floatmax(Float64)))
setting_json(value::Union{AbstractString,Symbol}) = json(String(value))
setting_json(value::Module) = json(String(nameof(value)))
setting_json(values::Union{AbstractVector,Tuple}) = json_array(String[setting_json(value) for value in values])
setting_json(value) = throw(ArgumentError("a setting or a package's name cannot be a $(typeof(value))"))

"""
Return as JSON the settings for a recording in a fresh process: this Julia with its active project, and then the
user's `keywords`.

Of this Julia's flags it gets only its system image and its level of optimization. Under the others that `Pkg.test`
adds, such as those for coverage, other code is invalidated than a user of the package would see.
"""
function settings_json(@nospecialize(keywords))
    options, project, settings = Base.JLOptions(), Base.active_project(), Dict{String,String}()
    project !== nothing && isfile(project) && (settings["project"] = json(project))
    if !haskey(keywords, :julia)
        flags = options.opt_level == 2 ? String[] : ["-O$(options.opt_level)"]
        options.image_file_specified == 0 || push!(flags, "--sysimage=" * unsafe_string(options.image_file))
        settings["julia"], settings["julia_flags"] = json(julia_executable()), json(flags)
    end
    for (name, value) in pairs(keywords)
        settings[String(name)] = setting_json(value)
    end
    return json_object(collect(settings))
end
