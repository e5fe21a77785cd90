# Write the project, the manifest and the preferences of the startup package in `target`. They load what this
# Julia's environments load now, pinned, and what the user has added to an earlier package there.
module SnoopCollapseStartup
include("../shared/interpreted.jl")

for file in ("request", "reply", "load", "projects", "manifests", "clone")
    include("../shared/$file.jl")
end

table_in(file) = isfile(file) ? TOML.parsefile(file) : Table()

"""
Return a preference's value as made.toml has it. A text has only its checksum, since it can be a key or a
password.
"""
as_noted(value) = value
as_noted(text::String) = "crc32c:" * string(Base._crc32c(text); base = 16)
as_noted(values::Vector) = map(as_noted, values)
as_noted(table::Table) = Table(key => as_noted(value) for (key, value) in table)

"""
Merge the user's own changes into the table `new`.

`made` is the table that we wrote before, and `old` is what it has become since.
"""
function with_additions(new, old, made)
    merged = Table(new)
    for (key, value) in old
        if value isa Table && get(new, key, value) isa Table
            merged[key] = with_additions(get(new, key, Table()), value, get(made, key, Table()))
            isempty(merged[key]) && delete!(merged, key)
        elseif haskey(made, key) ? !(made[key] in (value, as_noted(value))) : !haskey(new, key)
            merged[key] = value
        end
    end
    return merged
end

function pin!(manifest, direct)
    bounds = Table()
    for entry in values(manifest)
        (entry.tree_hash === nothing || entry.version === nothing) && continue
        entry.pinned = true
        haskey(direct, entry.name) && (bounds[entry.name] = "=" * string(Base.thispatch(entry.version)))
    end
    return bounds
end

"""
Make the paths of a manifest relative where they move with the package. That is so if they are in `tree`, or if
the project in `home` has them as relative.
"""
function relate!(manifest, target, tree, home)
    named = project_file(home) === nothing ? String[] : [unregistered([home])[1]; relative_paths(home)]
    for entry in values(manifest)
        (
            entry.path !== nothing &&
            (is_inside(entry.path, tree) || any(path -> samefile(path, entry.path), named))
        ) || continue
        path = relpath(realpath(entry.path), realpath(target))
        # Julia does not follow links before `..`.
        samefile(normpath(target, path), entry.path) && (entry.path = path)
    end
end

"""
Switch PrecompileTools' workloads on in `preferences`, and return whether any was off.

With them off the package would cache nothing, and another environment may be what switches them off.
"""
function enable_workloads!(preferences, name)
    switches = [
        (get(preferences, owner, Table()), key) for
        (owner, key) in ("PrecompileTools" => "precompile_workloads", name => "precompile_workload")
    ]
    off = [(table, key) for (table, key) in switches if get(table, key, true) == false]
    for (table, key) in off
        table[key] = true
    end
    return !isempty(off)
end

"Have Pkg put back the user's own `deps`, from where the `old` manifest had them. The pins hold."
function restore(target, deps, old)
    ENV["JULIA_PKG_PRECOMPILE_AUTO"] = "0"
    Pkg.activate(target; io = devnull)
    entries = [(name, get(old, Base.UUID(uuid), PackageEntry())) for (name, uuid) in deps]
    developed = [
        PackageSpec(; path = relpath(entry.path, target)) for (_, entry) in entries if entry.path !== nothing
    ]
    added = [
        PackageSpec(; name, uuid = deps[name], url = entry.repo.source, entry.repo.rev, entry.repo.subdir) for (name, entry) in entries if entry.path === nothing
    ]
    try
        isempty(developed) || cd(() -> Pkg.develop(developed), target)
        isempty(added) || Pkg.add(added)
    catch problem
        problem isa InterruptException && rethrow()
        error(
            "what was added to $target ($(join(keys(deps), ", "))) does not resolve with today's versions: remove it there. " *
            sprint(showerror, problem)
        )
    end
end

function write_startup(target)
    loaded = loaded_by_code()
    project, manifest, preferences = as_loaded(String[listed("preload"); listed("packages"); listed("names"); loaded])
    direct = project["deps"]
    files = joinpath.(target, ("Project.toml", "LocalPreferences.toml", "made.toml"))
    old_project, old_preferences, made = table_in.(files)
    old_manifest = isfile(files[1]) ? environment(files[1]).manifest : Manifest()
    merge!(project, TOML.parse(setting("header")), Table("compat" => pin!(manifest, direct)))
    filter!(pair -> !isempty(pair.second), project)
    setting("tree") === nothing || relate!(manifest, target, setting("tree"), setting("home"))
    is_switched = "PrecompileTools" in listed("names") && enable_workloads!(preferences, project["name"])
    write_table(files[3], Table("project" => project, "preferences" => as_noted(preferences)))

    project = with_additions(project, old_project, get(made, "project", Table()))
    preferences = with_additions(preferences, old_preferences, get(made, "preferences", Table()))
    # Pkg writes `[sources]` by itself. Where a package of the user's project comes from is that project's to
    # say.
    filter!(
        pair -> haskey(get(project, "deps", Table()), pair.first) && !haskey(direct, pair.first),
        get(project, "sources", Table())
    )
    write_project(target, project, manifest, preferences)
    added = filter(pair -> !haskey(manifest, Base.UUID(pair.second)), get(project, "deps", Table()))
    isempty(added) || restore(target, added, old_manifest)
    return (; loaded = filter(in(keys(direct)), loaded), is_switched)
end

attempt(() -> reply(write_startup(setting("target"))))

end
