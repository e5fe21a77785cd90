# Find whose a source file is, and read what it holds.

"Return the package whose folder holds `file`, or 0 for none, and the path inside that folder."
function locate(packages::Packages, file::Symbol)
    get!(packages.paths, file) do
        path = slashes(String(file))
        # Standard libraries, the compiler and the parser keep the paths of the machine that built Julia.
        built = findlast("/stdlib/v", path)
        if built !== nothing && (slash = findnext('/', path, last(built))) !== nothing
            path = slashes(Sys.STDLIB) * path[slash:end]
        elseif (built = findlast("/share/julia/Compiler/", path)) !== nothing
            path = slashes(julia_file("Compiler")) * path[last(built):end]
        elseif (built = findlast("/base/JuliaSyntax/", path)) !== nothing ||
               (built = findlast("/share/julia/JuliaSyntax/", path)) !== nothing
            return (BASE, "JuliaSyntax" * path[last(built):end])
        end
        best, longest = 0, 0
        for (i, package) in enumerate(packages.list)
            sizeof(package.folder) > longest && startswith(path, package.folder) &&
                ((best, longest) = (i, sizeof(package.folder)))
        end
        best > 0 && return (best, path[(longest + 1):end])
        isabspath(path) && return something(locate_in_moved_depot(packages, path), (0, basename(path)))
        return isfile(base_file(path)) ? (BASE, startswith(path, "./") ? path[3:end] : path) : (0, path)
    end
end

"""
Return the package that had the file `path` when its depot was somewhere else, and the path inside its folder.
Return `nothing` if there is none.

From Julia 1.11 on, a depot's caches still load once it has moved, and their methods keep the old paths.
"""
function locate_in_moved_depot(packages::Packages, path::String)
    for depot in DEPOT_PATH, (i, package) in enumerate(packages.list)
        root = slashes(joinpath(abspath(depot), ""))
        startswith(package.folder, root) || continue
        found = findlast("/" * chopprefix(package.folder, root), path)
        inside = found === nothing ? nothing : path[(last(found) + 1):end]
        inside !== nothing && isfile(package.folder * inside) && return (i, inside)
    end
    return nothing
end

"List the Julia files under a folder. The paths are as `include` writes them, on Windows too."
function julia_files_in(root::String)
    files, folders = String[], String[normpath(root)]
    while !isempty(folders)
        folder = pop!(folders)
        isdir(folder) || continue
        for path in readdir(folder; join = true)
            isdir(path) ? (islink(path) || push!(folders, path)) :
            endswith(path, ".jl") && isfile(path) && push!(files, path)
        end
    end
    return files
end

base_file(path::String) = julia_file("base/" * path)

"Return `file` relative to `package`, or as `@Other/path` where another package's macro wrote the code."
function relative_path(packages::Packages, package::Int, file::Symbol)
    holder, path = locate(packages, file)
    return holder == 0 || holder == package ? path : "@" * packages.list[holder].name * "/" * path
end

"When the user's program began. It stays `Inf` for a REPL or a notebook, whose files are edited meanwhile."
const PROGRAM_BEGAN = Ref(Inf)

"""
Return whether a file is the user's own code. One that the program wrote may have anything in it that the program
read.
"""
is_written_by_hand(path::String) = isfile(path) && mtime(path) < PROGRAM_BEGAN[]

"The text of source files, each read once. A file that is not there is empty."
struct Sources
    packages::Packages
    texts::IdDict{Symbol,String}
    lines::Dict{Symbol,Vector{String}}
end
Sources(packages::Packages) = Sources(packages, IdDict{Symbol,String}(), Dict{Symbol,Vector{String}}())

function source_text!(sources::Sources, file::Symbol)
    get!(sources.texts, file) do
        holder, path = locate(sources.packages, file)
        path =
            holder == 0 ? String(file) :
            holder == BASE ? base_file(path) : sources.packages.list[holder].folder * path
        (holder == 0 ? is_written_by_hand(path) : isfile(path)) ? read(path, String) : ""
    end
end

function source_line!(sources::Sources, file::Symbol, line::Int)
    lines = get!(() -> trimmed_lines(source_text!(sources, file)), sources.lines, file)
    1 <= line <= length(lines) || return nothing
    # Julia gives every part of a statement the line where it starts, so take in a few more.
    text = lines[line]
    for next in (line + 1):min(line + 7, length(lines))
        is_left_open(text) || endswith(text, " =") || break
        text *= "\n" * lines[next]
    end
    return text
end

"Return as JSON a line of the package that holds `mod`, with its text."
function line_json(sources::Sources, mod::Module, file::Symbol, line::Int)
    package = package_of(sources.packages, mod)
    name, path = sources.packages.list[package].name, relative_path(sources.packages, package, file)
    return json_array([json(name), json(path), json(line), json(source_line!(sources, file, line))])
end

is_left_open(text::String) =
    count(char -> char == '(' || char == '[', text) > count(char -> char == ')' || char == ']', text)

"Return the lines of a text without the spaces and tabs around them. `readlines` takes several times as long."
function trimmed_lines(text::String)
    lines = split(text, '\n')
    isempty(lines[end]) && pop!(lines)
    return String[String(strip(char -> char == ' ' || char == '\t', chopsuffix(line, "\r"))) for line in lines]
end
