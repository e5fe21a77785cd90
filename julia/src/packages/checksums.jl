# Write a package's row in the capture, with the checksums by which a diff tells whose source changed.

"Run one of Base's functions as it was before the recording, when its compiled code was still valid."
as_before(recording::Recording, action, arguments...) =
    Base.invoke_in_world(
        recording.first_world > 0 ? recording.first_world : Base.get_world_counter(),
        action,
        arguments...
    )

source_files(package::Package) =
    package.kind == "package" && !isempty(package.folder) ?
    vcat(julia_files_in(package.folder * "src"), julia_files_in(package.folder * "ext")) : String[]

"""
Return, by package, the files that it and its extensions gave to `include` or `include_dependency`, as their
caches list them.
"""
function included_files(packages::Packages, recording::Recording)
    files = Vector{String}[String[] for _ in packages.list]
    for (id, mod) in Base.loaded_modules
        package, origin = package_of(packages, mod), get(Base.pkgorigins, id, nothing)
        (packages.list[package].kind == "package" && origin !== nothing && origin.cachepath !== nothing) ||
            continue
        isfile(origin.cachepath::String) || continue
        header = as_before(recording, Base.parse_cache_header, origin.cachepath::String)
        for entry in getfield(getfield(header, 2), 1)::Vector{Base.CacheHeaderIncludes}
            # A project file changes with every release, and says nothing about the code.
            isfile(entry.filename) && !endswith(entry.filename, "Project.toml") &&
                push!(files[package], slashes(entry.filename))
        end
    end
    return files
end

"""
Write a package's row. Its `digest` tells a diff whether the source changed.

Its `lines` are the checksums of the source lines, which tell which lines are new. They are kept only for the
studied packages.
"""
function package_row(
    package::Package,
    included::Vector{String},
    studied::Bool,
    developed::Bool,
    bare::Bool,
    recording::Recording,
    gaps::Gaps
)
    digest, lines = UInt32(0), Set{Int}()
    @guarded gaps "checksums" nothing for file in unique!(
        vcat(String[slashes(file) for file in source_files(package)], sort!(included))
    )
        text = read(file, String)
        digest = Base._crc32c(text, digest)
        studied && foreach(line -> push!(lines, Int(Base._crc32c(line))), trimmed_lines(text))
    end
    folder =
        developed ?
        (@guarded gaps "project" nothing slashes(
            as_before(recording, relpath, package.folder, pwd())::String
        )) : nothing
    return json_object([
        "name" => json(package.name), "kind" => json(package.kind), "version" => json(package.version),
        "uuid" => json(package.uuid),
        "studied" => json(studied), "developed" => json(developed), "folder" => json(folder),
        "bare" => json(bare),
        "digest" => json(string(digest; base = 16, pad = 8)), "lines" => json(sort!(collect(lines)))])
end

"""
Return whether a package exports nothing and has no function of its own, so that it can only be loaded for its
effect.
"""
function offers_nothing(mod::Module)
    return length(names(mod)) == 1 &&
           !any(names(mod; all = true)) do name
        value =
            isdefined(mod, name) && isconst(mod, name) && name !== :eval && name !== :include ?
            getglobal(mod, name) : nothing
        value isa Function && typeof(value).name.module === mod ||
        value isa Module && value !== mod && parentmodule(value) === mod
    end
end

function packages_json(tables::Tables, studied::Vector{String}, developed::Vector{String})
    list, gaps = tables.packages.list, tables.gaps
    included = @guarded gaps "checksums" Vector{String}[String[] for _ in list] included_files(
        tables.packages,
        tables.recording
    )
    bare = Bool[package.kind == "package" for package in list]
    for (mod, i) in tables.packages.by_module
        bare[i] = bare[i] && @guarded gaps "healed" false offers_nothing(mod)
    end
    return json_array(
        String[
            package_row(
                list[i],
                included[i],
                list[i].name in studied,
                list[i].name in developed,
                bare[i],
                tables.recording,
                gaps
            )
            for i in 1:length(list)
        ]
    )
end
