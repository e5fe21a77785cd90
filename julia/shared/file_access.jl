# See which files some code uses, and keep it from writing outside the temporary folder.

"Each access that the code made, as its kind and a path or a program."
const ACCESSES = Tuple{String,String}[]
const IS_WATCHING = Ref(false)
const OWN_NAME = setting("name")

is_under(path, folder) = startswith(joinpath(path, ""), joinpath(abspath(folder), ""))

"Return whether every machine that has the package has this file too."
function is_installed(path)
    packages = [pkgdir(mod) for (id, mod) in Base.loaded_modules if id.name != OWN_NAME]
    folders = [
        "/dev";
        "/proc";
        "/sys";
        dirname(Sys.BINDIR);
        joinpath.(DEPOT_PATH, "artifacts");
        filter(!isnothing, packages)
    ]
    return any(folder -> is_under(path, folder), folders)
end

function note_access(kind, name)
    # Julia's own loading of packages is none of the code's doing.
    (IS_WATCHING[] && !islocked(Base.require_lock)) || return
    path = abspath(name)
    is_own = any(access -> access[1] == "write" && is_under(path, access[2]), ACCESSES)
    (path == "/dev/null" || kind == "read" && (is_own || is_installed(path))) && return
    push!(ACCESSES, (kind, path))
    kind == "write" && !is_under(path, tempdir()) && error("a workload may not write $path")
end

"Put `note_access` in front of each of Base's functions that reach a file. Each then goes on as it did before."
function watch_files()
    world = Base.get_world_counter()
    as_before(action, arguments...; keywords...) =
        Base.invoke_in_world(world, action, arguments...; keywords...)
    @eval function Base.open(path::String; lock = true, keywords...)
        flags = Base.open_flags(; keywords...)
        note_access(flags.write ? "write" : "read", path)
        return $as_before(open, path; lock, keywords...)
    end
    @eval function Base.Filesystem.open(path::AbstractString, flags::Integer, mode::Integer)
        note_access(
            flags & (Base.JL_O_WRONLY | Base.JL_O_RDWR | Base.JL_O_CREAT) == 0 ? "read" : "write",
            path
        )
        return $as_before(Base.Filesystem.open, path, flags, mode)
    end
    for name in (:mkdir, :rm)
        @eval Base.$name(path::AbstractString; keywords...) =
            (note_access("write", path); $as_before($name, path; keywords...))
    end
    @eval function Base._spawn_primitive(file, command::Cmd, streams::Base.SpawnIOs)
        IS_WATCHING[] && (push!(ACCESSES, ("run", file)); error("a workload may not run $file"))
        return $as_before(Base._spawn_primitive, file, command, streams)
    end
    push!(Base.include_callbacks, (_, path) -> is_under(path, tempdir()) && note_access("include", path))
end
