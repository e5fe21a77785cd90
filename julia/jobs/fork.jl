# Write a project and a manifest into `target` that load just what this Julia's environments load now, but the
# package `name` from a folder of that name there. Nothing of the user's is written.
module SnoopCollapseFork
include("../shared/interpreted.jl")

for file in ("request", "reply", "load", "projects", "manifests")
    include("../shared/$file.jl")
end

function fork(target, name)
    direct, manifest = as_loaded(String[listed("preload"); listed("packages"); name; loaded_by_code()])
    haskey(direct, name) || return nothing
    uuid, preferences = Base.UUID(direct[name]), Base.get_preferences()
    source = dirname(dirname(Base.locate_package(Base.PkgId(uuid, name))))
    track_path!(manifest[uuid], name)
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
