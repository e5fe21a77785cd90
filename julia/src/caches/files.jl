# Find what Julia would say of each cache file of a package. Nothing is loaded, and no file's time changes.

"""
This module numbers the builds that caches need. It is compiled, since there are too many of them for interpreted
code.
"""
module Builds
Base.Experimental.@compiler_options infer = true optimize = 1

const NUMBERS = IdDict{UInt128,Int}()
const LIST = Pair{Base.PkgId,UInt128}[]

function numbered(required::Vector{Pair{Base.PkgId,UInt128}})
    text = IOBuffer()
    for build in required
        Base.in_sysimage(build.first) && continue
        haskey(NUMBERS, build.second) || (NUMBERS[build.second] = length(push!(LIST, build)) - 1)
        print(text, position(text) == 0 ? "" : ",", string(NUMBERS[build.second]))
    end
    return "[" * String(take!(text)) * "]"
end
end

"Return a package's cache files in every depot. Julia's own function for this fails at a damaged file."
function cache_paths(id::Base.PkgId)
    folder, stem = Base.cache_file_entry(id)
    paths = String[]
    for depot in DEPOT_PATH
        isdir(joinpath(depot, folder)) || continue
        for name in readdir(joinpath(depot, folder))
            is_its = id.uuid === nothing ? name == stem * ".ji" : startswith(name, stem * "_")
            is_its && endswith(name, ".ji") && push!(paths, joinpath(depot, folder, name))
        end
    end
    return paths
end

"The depot that is part of Julia."
const BUNDLED_DEPOT = dirname(dirname(Sys.STDLIB))

"Return whether Julia came with a cache of this standard library, but is not told to look in its own depot."
function has_hidden_cache(id::Base.PkgId, source::String)
    startswith(source, Sys.STDLIB) && isdir(joinpath(BUNDLED_DEPOT, Base.cache_file_entry(id)[1])) || return false
    return !any(depot -> isdir(depot) && samefile(depot, BUNDLED_DEPOT), DEPOT_PATH)
end

"Return the other minor versions of Julia that have a cache of the package."
function other_julias(id::Base.PkgId)
    found, stem = String[], Base.cache_file_entry(id)[2]
    for depot in DEPOT_PATH
        compiled = joinpath(depot, "compiled")
        for version in (isdir(compiled) ? readdir(compiled) : String[])
            folder = joinpath(compiled, version, id.name)
            isdir(folder) && any(startswith(stem * "_"), readdir(folder)) && push!(found, version[2:end])
        end
    end
    return found
end

version_at(source::String) = isfile(source) ? get(project_around(source), "version", nothing) : nothing

function is_same_source(kept::String, source::String)
    return any(path -> isfile(path) && samefile(path, source), String[kept, Base.fixup_stdlib_path(kept)])
end

"Add to `fields` all the reasons why Julia rejects a cache. Julia itself gives only the first."
function add_differences!(fields, id::Base.PkgId, source::String, path::String, header)
    fields["flags"] = differing_flags(header[:flags])
    fields["cpu"] = foreign_targets(header[:targets])
    for (other, build) in header[:required]
        Base.root_module_exists(other) && Base.module_build_id(Base.root_module(other)) != build &&
            (fields["julia"] = string(VERSION))
    end
    kept = header[:includes][1].filename
    if !is_same_source(kept, source)
        fields["source"], fields["source_is_there"] = exact(kept), isfile(kept)
        return fields["version"] = version_at(kept)
    end
    changes = fields["changes"] = Any[]
    for file in header[:includes]
        how = file_change(path, file)
        how === nothing || push!(changes, Any[exact(file.filename), how])
    end
    fields["gone"] = String[
        imported.name for (into, imported) in header[:imports] if
        Base.identify_package(into, imported.name) != imported
    ]
    return fields["preferences"] = changed_preferences(id, header[:preferences], header)
end

"Return the source file of a cache that was written last, and when."
function newest_source(header)
    newest, written = "", 0.0
    for file in header[:includes]
        path = getfield(file, :filename)
        time = mtime(path)
        time > written && (newest = path; written = time)
    end
    return Any[exact(newest), written]
end

"Return the fields that describe one cache file: what it was made with, and each reason why Julia would reject it."
function cache_fields(id::Base.PkgId, source::String, path::String)
    # Julia touches the .ji file whenever it loads it, but leaves the library as it was written.
    library = splitext(path)[1] * "." * Base.Libc.Libdl.dlext
    fields = Dict{String,Any}("path" => exact(path), "used" => mtime(path))
    fields["built"] = mtime(isfile(library) ? library : path)
    fields["came_with_julia"] = startswith(source, Sys.STDLIB) && startswith(path, BUNDLED_DEPOT)
    try
        add_header!(fields, id, source, path)
    catch problem
        # If the file is sound, the fault is ours, and Julia's error is the answer.
        (problem isa InterruptException || is_readable(path, library)) && rethrow()
    end
    if !get(fields, "is_valid", false) && get(fields, "julia", nothing) === nothing
        lacks_library = get(fields, "has_code", false) && !isfile(library)
        fields["is_damaged"] = lacks_library || !is_readable(path, library)
    end
    return fields
end

function is_readable(path::String, library::String)
    try
        return is_intact(path, library)
    catch problem
        problem isa Union{SystemError,Base.IOError,EOFError} ? false : rethrow()
    end
end

function add_header!(fields, id::Base.PkgId, source::String, path::String)
    header = cache_header(path)
    header === nothing && return fields["julia"] = written_by(path)
    fields["build"] = string(header[:build]; base = 16)
    fields["requires"] = Json(Builds.numbered(header[:required]))
    fields["has_code"], fields["asks"] = !isempty(header[:targets]), asked_preferences(id, header[:preferences])
    fields["is_valid"] = is_fresh(id, source, path)
    fields["is_valid"] || return add_differences!(fields, id, source, path, header)
    return fields["newest_source"] = newest_source(header)
end
