# julia command.jl FOLDER PYTHON: install the `snoopcollapse` command of this package's own revision into FOLDER,
# so that PYTHON runs it. Progress goes to stderr. If it fails, stdout has the message for the user.
import Dates, LibGit2, Pkg, TOML
import FileWatching: Pidfile

const PACKAGE_FOLDER = dirname(@__DIR__)
const UUID = Base.UUID(TOML.parsefile(joinpath(PACKAGE_FOLDER, "Project.toml"))["uuid"])
const BY_HAND = "Or install the command yourself, and set SNOOPCOLLAPSE_COMMAND to its path."

fail(message...) = (print(message...); exit(1))

progress(message...) = (printstyled(stderr, "  Installing "; color = :green, bold = true); println(stderr, message...))

"Return a Python that can make a virtual environment with pip, and is new enough, or `nothing`."
function find_python()
    check = "import sys, venv, ensurepip; sys.exit(sys.version_info < (3, 11))"
    for name in ["python3"; "python"; "py"; ["python3.$minor" for minor in 20:-1:11]]
        path = Sys.which(name)
        path !== nothing && success(`$path -I -c $check`) && return path
    end
    return nothing
end

"Return whether a folder is a checkout of the whole repository."
function is_repository(folder)
    file = joinpath(folder, "pyproject.toml")
    return isfile(file) && get(get(TOML.parsefile(file), "project", Dict()), "name", "") == "snoopcollapse"
end

"Return what Pkg knows of this copy of the package, from the environment that it was loaded from."
function package_info()
    for project in filter(isfile, Base.load_path())
        info = get(Pkg.activate(Pkg.dependencies, dirname(project)), UUID, nothing)
        info !== nothing && info.is_tracking_repo && samefile(info.source, PACKAGE_FOLDER) && return info
    end
    return fail("SnoopCollapse.jl was not added from its repository, so its command cannot be installed from there.\n",
        "Add it with `Pkg.add(url = …, subdir = \"julia\")` or `Pkg.develop`. ", BY_HAND)
end

"Return the id of a commit or a tree in a repository, or `nothing` if it has no such thing."
function id_of(repository, name)
    try
        return string(LibGit2.GitHash(LibGit2.GitObject(repository, name)))
    catch problem
        problem isa LibGit2.GitError || rethrow()
        return nothing
    end
end

"""
Return the commit that this copy of the package is from. A manifest has only a branch or a tag, which may have moved
on, and the hash of the folder `julia`. So this is the newest commit of that branch that has the same folder.
"""
function own_commit(repository, info)
    names = ["origin/$(info.git_revision)", info.git_revision, "HEAD"]
    for start in filter(!isnothing, [id_of(repository, "$name^{commit}") for name in names])
        walker = LibGit2.GitRevWalker(repository)
        for commit in LibGit2.map((id, _) -> string(id), walker; oid = LibGit2.GitHash(start), by = LibGit2.Consts.SORT_TOPOLOGICAL)
            id_of(repository, "$commit:julia") == info.tree_hash && return commit
        end
    end
    return fail(info.git_source, " no longer has the revision of SnoopCollapse.jl that you have.\n",
        "Run `Pkg.update(\"SnoopCollapse\")`, and start Julia again.")
end

"Check out the package's own revision of its repository into `folder`."
function check_out(folder)
    info = package_info()
    progress("the source from ", info.git_source)
    repository = try
        clone(info.git_source, folder)
    catch problem
        problem isa Union{LibGit2.GitError,ProcessFailedException} || rethrow()
        fail("Cannot clone ", info.git_source, ": ", sprint(showerror, problem), "\nCheck the network, and try again. ", BY_HAND)
    end
    LibGit2.checkout!(repository, own_commit(repository, info))
    close(repository)
    return folder
end

"Clone as Pkg does: with git itself if the user has asked for that."
function clone(url, folder)
    lowercase(get(ENV, "JULIA_PKG_USE_CLI_GIT", "")) in ("1", "t", "true", "y", "yes") || return LibGit2.clone(url, folder)
    run(pipeline(`git clone --quiet -- $url $folder`; stdout = stderr))
    return LibGit2.GitRepo(folder)
end

"Run one step of the installation. No setting of the user's may send it anywhere but into our own folder."
function run_step(program)
    elsewhere = ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_USER", "PYTHONHOME", "PYTHONPATH")
    variables = filter(variable -> !(variable.first in elsewhere), copy(ENV))
    printed = IOBuffer()
    success(pipeline(setenv(program, variables); stdout = printed, stderr = printed)) && return nothing
    ending = last(split(strip(String(take!(printed))), '\n'), 8)
    return fail("The snoopcollapse command could not be installed. This failed: ", program, "\n", join(ending, '\n'),
        "\nCheck the network, and try again. ", BY_HAND)
end

"Tell `Pkg.gc` to keep the folder for as long as it keeps this copy of the package."
function note_use(folder)
    entry = Dict("time" => Dates.now(), "parent_projects" => [joinpath(PACKAGE_FOLDER, "Project.toml")])
    log = joinpath(mkpath(joinpath(DEPOT_PATH[1], "logs")), "scratch_usage.toml")
    return open(io -> TOML.print(io, Dict(folder => [entry])), log, "a")
end

function install(folder, python)
    uv = Sys.which("uv")
    base = uv === nothing ? find_python() : nothing
    uv === nothing && base === nothing && fail("To show a report, SnoopCollapse needs uv, or Python 3.11 or later with its venv module, ",
        "and neither is on PATH.\nGet uv (https://docs.astral.sh/uv) or Python (https://www.python.org), and try again. ",
        "`SnoopCollapse.save` works without them.")
    progress("the snoopcollapse command into ", folder, ", once")
    rm(folder; recursive = true, force = true)
    mkpath(folder)
    # The command of a dev'ed package follows the edits to it. The source is always a path, and never a name.
    checkout, venv = dirname(PACKAGE_FOLDER), joinpath(folder, "venv")
    source = is_repository(checkout) ? `--editable $checkout` : `$(check_out(joinpath(folder, "source")))`
    progress("its Python libraries, with ", uv === nothing ? "pip. That takes about half a minute." : "uv")
    if uv === nothing
        run_step(`$base -I -m venv $venv`)
        run_step(`$python -I -m pip install --no-user --no-compile --no-input --disable-pip-version-check $source`)
    else
        run_step(`$uv venv --no-project --python ">=3.11" $venv`)
        run_step(`$uv pip install --python $python $source`)
    end
    run_step(`$python -I -m snoopcollapse --version`)
    rm(joinpath(folder, "source"); recursive = true, force = true)
    note_use(folder)
    return touch(joinpath(folder, "complete"))
end

let (folder, python) = ARGS
    try
        mkpath(dirname(folder))
        # Another Julia may be installing the same command.
        Pidfile.mkpidlock(folder * ".lock"; stale_age = 20) do
            isfile(joinpath(folder, "complete")) && isfile(python) || install(folder, python)
        end
    catch problem
        problem isa Union{Base.IOError,SystemError} || rethrow()
        fail("The snoopcollapse command could not be installed: ", sprint(showerror, problem), "\nCheck that the depot can be written to. ", BY_HAND)
    end
end
