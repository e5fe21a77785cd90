# Write a project and a manifest into `target` that load just what this Julia's environments load now, but the
# package `name` from a folder of that name there. Nothing of the user's is written.
module SnoopCollapseFork
include("../shared/interpreted.jl")

for file in ("request", "reply", "load", "projects", "manifests")
    include("../shared/$file.jl")
end

function fork(target, name)
    wanted = String[listed("preload"); listed("packages"); name; loaded_by_code()]
    project, manifest, preferences = as_loaded(wanted)
    haskey(project["deps"], name) || return nothing
    uuid = Base.UUID(project["deps"][name])
    source = dirname(dirname(Base.locate_package(Base.PkgId(uuid, name))))
    track_path!(manifest[uuid], name)
    write_project(target, project, manifest, preferences)
    depots = String[exact(depot) for depot in DEPOT_PATH]
    return (; source = exact(source), depots, oldest = oldest_julia(source))
end

attempt(() -> reply(fork(setting("target"), setting("name"))))

end
