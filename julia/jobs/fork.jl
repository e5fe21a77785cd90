# Write a project and a manifest into `target` that load just what this Julia's environments load now, but the
# package `name` from a folder of that name there. Nothing of the user's is written.
module SnoopCollapseFork
include("../shared/interpreted.jl")

for file in ("request", "reply", "load", "projects", "manifests")
    include("../shared/$file.jl")
end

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

function fork(target, name)
    direct, manifest = as_loaded(String[listed("preload"); listed("packages"); name; loaded_by_code()])
    haskey(direct, name) || return nothing
    uuid, preferences = Base.UUID(direct[name]), Base.get_preferences()
    source = dirname(dirname(Base.locate_package(Base.PkgId(uuid, name))))
    entry = manifest[uuid]
    entry.path, entry.tree_hash, entry.repo, entry.pinned = name, nothing, Pkg.Types.GitRepo(), false
    write_table(
        joinpath(target, "Project.toml"),
        Table("deps" => direct, "extras" => listed_for(preferences, manifest, direct))
    )
    write_manifest(manifest, target)
    isempty(preferences) || write_table(joinpath(target, "LocalPreferences.toml"), preferences)
    depots = join(DEPOT_PATH, Sys.iswindows() ? ';' : ':')
    return (; source = exact(source), depots = exact(depots), oldest = oldest_julia(source))
end

attempt(() -> reply(fork(setting("target"), setting("name"))))

end
