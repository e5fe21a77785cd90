# The loaded packages: who owns a module, a file or a piece of compiled code.

struct Package
    name::String
    kind::String    # "base", "stdlib", "package" or "main"
    version::Union{Nothing,String}
    folder::String  # with a trailing slash; empty where there is none
end

struct Packages
    list::Vector{Package}
    by_module::IdDict{Module,Int}              # root modules; an extension maps to its parent
    images::Vector{Pair{UnitRange{UInt},Int}}
    paths::IdDict{Symbol,Tuple{Int,String}}
end

const BASE, MAIN = 1, 2

slashes(path::String) = Sys.iswindows() ? replace(path, '\\' => '/') : path

function Packages()
    list = [Package("Base", "base", nothing, ""), Package("Main", "main", nothing, "")]
    packages = Packages(list, IdDict{Module,Int}(Base => BASE, Core => BASE, Main => MAIN),
                        Pair{UnitRange{UInt},Int}[], IdDict{Symbol,Tuple{Int,String}}())
    loaded = Dict{String,Pair{Base.PkgId,Module}}()
    for (id, mod) in Base.loaded_modules
        haskey(packages.by_module, mod) || (loaded[id.name * " " * string(id.uuid)] = id => mod)
    end
    extensions = Pair{Module,Module}[]
    for key in sort!(collect(keys(loaded)))
        id, mod = loaded[key]
        parent = extension_parent(id)
        parent === nothing || (push!(extensions, mod => parent); continue)
        push!(list, describe_package(id))
        packages.by_module[mod] = length(list)
    end
    for (extension, parent) in extensions
        packages.by_module[extension] = owner(packages, parent)
    end
    for (id, mod) in values(loaded)
        push!(packages.images, image_range(id) => owner(packages, mod))
    end
    return packages
end

function extension_parent(id::Base.PkgId)
    for (other, mod) in Base.loaded_modules
        uuid = other.uuid
        uuid !== nothing && Base.uuid5(uuid, id.name) === id.uuid && return mod
    end
    return nothing
end

function describe_package(id::Base.PkgId)
    origin = get(Base.pkgorigins, id, nothing)
    standard = joinpath(Sys.STDLIB, id.name)
    entry = origin === nothing ? nothing : origin.path
    if isdir(standard) && (entry === nothing || occursin("/stdlib/v", slashes(entry)))
        return Package(id.name, "stdlib", nothing, slashes(standard) * "/")
    end
    entry === nothing && return Package(id.name, "package", nothing, "")
    folder = basename(dirname(entry)) == "src" ? dirname(dirname(entry)) : dirname(entry)
    return Package(id.name, "package", project_field(folder, "version"), slashes(folder) * "/")
end

"A top-level string of the project file in `folder`, or `nothing`."
function project_field(folder::String, key::String)
    file = Base.locate_project_file(folder)
    value = file isa String ? get(Base.parsed_toml(file), key, nothing) : nothing
    return value isa String ? value : nothing
end

owner(packages::Packages, mod::Module) = get(packages.by_module, Base.moduleroot(mod), MAIN)

"The package whose image holds `object`, or `nothing`: Julia's own image, or made at run time."
function image_owner(packages::Packages, @nospecialize(object))
    at = address(object)
    for (range, package) in packages.images
        at in range && return package
    end
    return nothing
end

"The package whose folder holds `file` (0 for none), and the path inside it."
function locate(packages::Packages, file::Symbol)
    get!(packages.paths, file) do
        path = slashes(String(file))
        # Standard libraries and the compiler keep the paths of the machine that built Julia.
        built = findlast("/stdlib/v", path)
        if built !== nothing && (slash = findnext('/', path, last(built))) !== nothing
            path = slashes(Sys.STDLIB) * path[slash:end]
        elseif (built = findlast("/share/julia/Compiler/", path)) !== nothing
            return (BASE, "../Compiler" * path[last(built):end])
        end
        best, longest = 0, 0
        for (i, package) in enumerate(packages.list)
            sizeof(package.folder) > longest && startswith(path, package.folder) &&
                ((best, longest) = (i, sizeof(package.folder)))
        end
        best > 0 && return (best, path[(longest + 1):end])
        isabspath(path) && return (0, basename(path))
        return isfile(base_file(path)) ? (BASE, startswith(path, "./") ? path[3:end] : path) : (0, path)
    end
end

base_file(path::String) = joinpath(Sys.BINDIR, Base.DATAROOTDIR, "julia", "base", path)

"`file` relative to `package`, or as `@Other/path` where another package's macro wrote the code."
function relative_path(packages::Packages, package::Int, file::Symbol)
    holder, path = locate(packages, file)
    return holder == 0 || holder == package ? path : "@" * packages.list[holder].name * "/" * path
end

function source_line(packages::Packages, file::Symbol, line::Int)
    holder, path = locate(packages, file)
    path = holder == 0 ? String(file) : holder == BASE ? base_file(path) : packages.list[holder].folder * path
    lines = isfile(path) ? readlines(path) : String[]
    1 <= line <= length(lines) || return nothing
    # Julia gives every part of a statement the line where it starts, so take in a few more.
    text = trimmed(lines[line])
    for next in (line + 1):min(line + 7, length(lines))
        count(in("(["), text) > count(in(")]"), text) || endswith(text, " =") || break
        text *= "\n" * trimmed(lines[next])
    end
    return text
end

trimmed(line::String) = String(strip(char -> char == ' ' || char == '\t', line))

function source_files(package::Package)
    files = String[]
    package.kind == "package" && !isempty(package.folder) || return files
    folders = String[package.folder * "ext", package.folder * "src"]
    while !isempty(folders)
        folder = pop!(folders)
        isdir(folder) || continue
        for path in readdir(folder; join = true)
            isdir(path) ? (islink(path) || push!(folders, path)) : endswith(path, ".jl") && isfile(path) && push!(files, path)
        end
    end
    return files
end

"""
A package's row. `digest` tells a diff whether its source changed; `lines`, the checksums of its
source lines, tell which lines are new, and are kept only for the packages under study.
"""
function package_row(package::Package, studied::Bool)
    digest, lines = UInt32(0), Set{Int}()
    for file in source_files(package)
        digest = Base._crc32c(read(file), digest)
        studied && foreach(line -> push!(lines, Int(Base._crc32c(trimmed(line)))), readlines(file))
    end
    return json_object([
        "name" => json(package.name), "kind" => json(package.kind), "version" => json(package.version),
        "digest" => json(string(digest; base = 16, pad = 8)), "lines" => json(sort!(collect(lines)))])
end
