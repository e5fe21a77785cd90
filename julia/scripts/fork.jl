# Write a project and a manifest into `target` that load just what this Julia's environments load now.
# If the request has `copy`, the package `name` comes from that folder. Nothing of the user's is written.
module SnoopCollapseFork
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "request.jl"))
include(joinpath(@__DIR__, "load.jl"))
include(joinpath(@__DIR__, "projects.jl"))

"The manifest entries of all environments, by UUID. The first that has a package wins, as it does when loading."
function entries()
    found = Dict{String,Pair{String,Table}}()
    for file in project_files()
        project, manifest = TOML.parsefile(file), Base.project_file_manifest_path(file)
        haskey(project, "name") && haskey(project, "uuid") && get!(found, project["uuid"], project["name"] => own_entry(project, dirname(file)))
        manifest === nothing && continue
        for (name, versions) in Base.get_deps(TOML.parsefile(manifest)), entry in versions
            haskey(entry, "path") && (entry["path"] = normpath(joinpath(dirname(manifest), entry["path"])))
            get!(found, entry["uuid"], name => entry)
        end
    end
    return found
end

function own_entry(project, path)
    entry = Table(key => project[key] for key in ("uuid", "version", "deps", "weakdeps", "extensions") if haskey(project, key))
    haskey(entry, "deps") && filter!(pair -> !haskey(get(project, "weakdeps", Table()), pair.first), entry["deps"])
    return push!(entry, "path" => path)
end

"A standard library that no manifest lists."
standard_entry(name) = delete!(own_entry(TOML.parsefile(joinpath(Sys.STDLIB, name, "Project.toml")), ""), "path")

"The oldest minor version of Julia 1 that the `[compat]` of the package in `home` allows, as Pkg reads that."
function oldest_julia(home)
    file = Base.env_project_file(home)
    entry = file isa String ? get(get(TOML.parsefile(file), "compat", Table()), "julia", "1") : "1"
    Types = standard_library("Pkg", "44cfe95a-1eb2-52ea-b672-e2afdf69b78f").Types
    allowed = Base.invokelatest(Types.semver_spec, entry)
    is_allowed(minor) = !isempty(intersect(allowed, Types.VersionSpec("1.$minor")))
    return string(something(findfirst(minor -> Base.invokelatest(is_allowed, minor), 0:VERSION.minor), 1) - 1)
end

function fork(target)
    loaded = [name for part in ("code", "workload") for name in call_recorder(:packages_in, something(setting(part), ""))]
    wanted = String[listed("preload"); listed("packages"); listed("names"); loaded]
    active = Base.active_project()
    project = active !== nothing && isfile(active) ? TOML.parsefile(active) : Table()
    append!(wanted, [collect(keys(get(project, "deps", Table()))); get(project, "name", String[])])
    known, manifest, direct = entries(), Dict{String,Vector{Table}}(), Table()
    uuid_of(name) = findfirst(pair -> pair.first == name, known)
    for name in wanted
        id = Base.identify_package(name)
        uuid = id === nothing || id.uuid === nothing ? uuid_of(name) : string(id.uuid)
        uuid === nothing || (direct[name] = uuid)
    end
    pending = collect(direct)
    for (name, uuid) in pending
        any(entry -> entry["uuid"] == uuid, get(manifest, name, ())) && continue
        haskey(known, uuid) || isdir(joinpath(Sys.STDLIB, name)) || error("no manifest lists $name: run `using Pkg; Pkg.instantiate()` in the project")
        entry = haskey(known, uuid) ? known[uuid].second : standard_entry(name)
        push!(get!(manifest, name, Table[]), entry)
        deps = get(entry, "deps", String[])
        append!(pending, deps isa Dict ? collect(deps) : [dep => uuid_of(dep) for dep in deps])
        if name == setting("name")
            write(joinpath(folder, "source"), dirname(dirname(Base.locate_package(Base.PkgId(Base.UUID(uuid), name)))))
            write(joinpath(folder, "oldest"), oldest_julia(read(joinpath(folder, "source"), String)))
            filter!(pair -> !startswith(pair.first, r"git-|repo-|pinned"), entry)["path"] = setting("copy")
        end
    end
    about = setting("header") === nothing ? Table() : TOML.parse(setting("header"))
    setting("pin") === nothing || pin!(about, manifest, direct)
    extras = Table(name => versions[1]["uuid"] for (name, versions) in manifest if !haskey(direct, name) && haskey(Base.get_preferences(), name))
    isempty(extras) || (about["extras"] = extras)
    write_table(joinpath(target, "Project.toml"), push!(about, "deps" => direct))
    write_table(joinpath(target, "Manifest.toml"), Table("julia_version" => string(VERSION), "manifest_format" => "2.0", "deps" => manifest))
    isempty(Base.get_preferences()) || write_table(joinpath(target, "LocalPreferences.toml"), Base.get_preferences())
    write(joinpath(folder, "loaded"), join(filter(in(keys(direct)), loaded), "\n"))
    write(joinpath(folder, "depots"), join(DEPOT_PATH, Sys.iswindows() ? ';' : ':'))
end

function pin!(about, manifest, direct)
    for (name, versions) in manifest, entry in versions
        haskey(entry, "git-tree-sha1") && haskey(entry, "version") || continue
        entry["pinned"] = true
        haskey(direct, name) && (get!(about, "compat", Table())[name] = "=" * first(split(entry["version"], r"[-+]")))
    end
end

attempt(() -> fork(setting("target")))

end
