# Find, read and write manifests, through Pkg. No other file names a part of Pkg that is not public.
# This file is included after request.jl and projects.jl.

interpret_base()
const Pkg = standard_library("Pkg", "44cfe95a-1eb2-52ea-b672-e2afdf69b78f")
for mod in Any[Pkg, Pkg.API, Pkg.Operations, Pkg.Types]  # not the resolver or the registries: they loop
    interpret(mod)
end
const PackageSpec = Pkg.PackageSpec
const Manifest, PackageEntry = Pkg.Types.Manifest, Pkg.Types.PackageEntry

"The errors that Pkg throws when it cannot resolve a project."
const ResolveFailure = Union{Pkg.Types.PkgError,Pkg.Resolve.ResolverError}

"Return the project file in `folder`, or `nothing`."
project_file(folder) = isdir(folder) ? Pkg.Types.projectfile_path(folder; strict = true) : nothing

read_project(folder) = TOML.parsefile(project_file(folder))

"""
Return the oldest minor version of Julia 1 that the `[compat]` of the package in `home` allows, as Pkg reads that.
"""
function oldest_julia(home)
    entry =
        project_file(home) === nothing ? "1" : get(get(read_project(home), "compat", Table()), "julia", "1")
    allowed = Pkg.Types.semver_spec(entry)
    return something(
        findfirst(minor -> !isempty(intersect(allowed, Pkg.Types.VersionSpec("1.$minor"))), 0:VERSION.minor),
        1
    ) - 1
end

"""
Return a project as Pkg sees it, with its workspace's manifest if it is in one. The manifest's paths are made
absolute.
"""
function environment(project)
    env = Pkg.Types.EnvCache(project)
    for entry in values(env.manifest)
        entry.path === nothing || (entry.path = absolute(dirname(env.manifest_file), entry.path))
    end
    return env
end

absolute(folder, path) = dirname(joinpath(normpath(folder, path), ""))

write_manifest(manifest, folder, name = "Manifest.toml") = Pkg.Types.write_manifest(manifest, joinpath(folder, name))

"Return the folders of the packages that the manifest of the project in `folder` gives by relative paths."
function relative_paths(folder)
    env = Pkg.Types.EnvCache(project_file(folder))
    paths = String[entry.path for entry in values(env.manifest) if entry.path !== nothing && !isabspath(entry.path)]
    return String[absolute(dirname(env.manifest_file), path) for path in paths]
end

"Make a manifest's entry load its package from `path`, as `Pkg.develop` would."
function track_path!(entry, path)
    entry.path, entry.tree_hash, entry.repo, entry.pinned = path, nothing, Pkg.Types.GitRepo(), false
    return entry
end

"""
Return the folders of the other projects in the workspace that `folder` is in. Pkg has workspaces from Julia 1.12
on.
"""
function workspace_of(folder)
    env = Pkg.Types.EnvCache(project_file(folder))
    return hasproperty(env, :workspace) ? dirname.(collect(keys(env.workspace))) : String[]
end

"Return a manifest's entry for the package whose project is `file`. A standard library has no `path`."
function entry_for(file, path)
    project = Pkg.Types.read_project(file)
    entry = PackageEntry(; path)
    for field in (:name, :uuid, :version, :deps, :weakdeps, :exts, :entryfile)
        hasproperty(project, field) && setproperty!(entry, field, getproperty(project, field))
    end
    return entry
end

"""
Return a project, a manifest and preferences that load what this Julia's environments load now, for `wanted` and for
the active project.

The first environment that has a package wins, as it does when loading.
"""
function as_loaded(wanted)
    known, direct = Dict{Base.UUID,PackageEntry}(), Table()
    for file in filter(isfile, Base.load_path())
        env = environment(file)
        env.pkg === nothing || get!(() -> entry_for(file, dirname(file)), known, env.pkg.uuid)
        mergewith!((first, _) -> first, known, env.manifest.deps)
        file == Base.active_project() &&
            append!(wanted, keys(env.project.deps), env.pkg === nothing ? () : (env.pkg.name,))
    end
    for name in wanted
        id = Base.identify_package(name)
        uuid = id === nothing || id.uuid === nothing ? findfirst(entry -> entry.name == name, known) : id.uuid
        uuid === nothing || (direct[name] = string(uuid))
    end
    manifest, pending =
        Manifest(; julia_version = VERSION), [name => Base.UUID(uuid) for (name, uuid) in direct]
    for (name, uuid) in pending
        haskey(manifest, uuid) && continue
        standard = project_file(joinpath(Sys.STDLIB, name))
        haskey(known, uuid) || standard !== nothing ||
            error("no manifest lists $name: run `using Pkg; Pkg.instantiate()` in the project")
        manifest[uuid] = get(() -> entry_for(standard, nothing), known, uuid)
        append!(pending, manifest[uuid].deps)
    end
    preferences = Base.get_preferences()
    return Table("deps" => direct, "extras" => listed_for(preferences, manifest, direct)), manifest, preferences
end

"Write the preferences of the project in `folder`, or remove their file if there are none."
function write_preferences(preferences, folder)
    file = joinpath(folder, "LocalPreferences.toml")
    isempty(preferences) ? rm(file; force = true) : write_table(file, preferences)
end

"Write a project of ours into `folder`, such as `as_loaded` gives."
function write_project(folder, project, manifest, preferences)
    write_table(joinpath(folder, "Project.toml"), project)
    write_manifest(manifest, folder)
    write_preferences(preferences, folder)
end

"""
Return the `[extras]` for the indirect dependencies that have preferences. Julia finds those only if the project
lists the package.
"""
listed_for(preferences, manifest, direct) =
    Table(
        entry.name => string(uuid) for
        (uuid, entry) in manifest if haskey(preferences, entry.name) && !haskey(direct, entry.name)
    )

"Return the packages that the request's code and workload load by themselves."
loaded_by_code() = String[
    name for part in ("code", "workload") for
    name in call_recorder(:packages_in, something(setting(part), ""))
]
