# Fill the active project, which is one of ours, as the files in SNOOPCOLLAPSE_REQUEST say.
module SnoopCollapseInstall
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/load.jl")
include("../shared/projects.jl")
include("../shared/manifests.jl")
include("../shared/clone.jl")

function specification(wanted)
    name, version = [split(wanted, '@'); nothing]
    return version === nothing ? PackageSpec(; name = String(name)) :
           PackageSpec(; name = String(name), version = String(version))
end

"""
Make the packages `names` direct dependencies, so that code can load them.

One that is already here as an indirect dependency may be in no registry, so it is only listed.
"""
function expose(names, uuids = Table())
    installed = Dict(info.name => string(uuid) for (uuid, info) in Pkg.dependencies())
    project = isfile(Base.active_project()) ? TOML.parsefile(Base.active_project()) : Table()
    merge!(get!(project, "deps", Table()), filter(entry -> entry.first in names, installed))
    write_table(Base.active_project(), project)
    absent = [
        name for name in names if
        !haskey(installed, name) && (haskey(uuids, name) || Base.identify_package(name) === nothing)
    ]
    isempty(absent) || Pkg.add([
        haskey(uuids, name) ? PackageSpec(; name, uuid = uuids[name]) : PackageSpec(; name) for
        name in absent
    ])
end

"""
Free the packages that would load from the checkout in `root`. The manifest may come from there, and this checkout
must not use its folders.
"""
function leave(root, sources)
    for (uuid, info) in Pkg.dependencies()
        info.is_tracking_path && is_inside(info.source, root) || continue
        any(path -> samefile(path, info.source), sources) || (expose([info.name]); Pkg.free(info.name))
    end
end

"""
Have Pkg resolve the project, since it warns until it has seen our edits.

A failure is ignored, as a manifest that no registry can resolve may still load.
"""
function resolve_if_possible()
    try
        Pkg.resolve(; io = devnull)
    catch problem
        problem isa ResolveFailure || rethrow()
    end
end

"""
Return the paths that `start_from` has read for the project in `home`, its tests and the `sources` that it found.

A member of a workspace counts even if it has no project yet, as a git submodule may not.
"""
function paths_read(home, sources, with_tests)
    folders = unique([home; with_tests ? [joinpath(home, "test")] : String[]; sources])
    paths = String[environment(project_file(home)).manifest_file; folders]
    for folder in folders
        project_file(folder) === nothing && continue
        for member in [folder; workspace_of(folder)]
            workspace = get(read_project(member), "workspace", Table())
            append!(paths, [member; normpath.(member, get(workspace, "projects", String[]))])
        end
    end
    return paths
end

"Reply with what the project now depends on. Pkg has read the dev'ed packages, beside the `inputs`."
function reply_installed(inputs, repositories)
    developed, needed = String[], String[]
    for info in values(Pkg.dependencies())
        push!(info.is_tracking_path ? developed : needed, info.source)
    end
    for artifacts in filter(isdir, joinpath.(DEPOT_PATH, "artifacts"))
        append!(needed, readdir(artifacts; join = true))
    end
    follows_repository = !isempty(repositories)
    reply((; read = exact.(union(inputs, developed)), needed = exact.(needed), follows_repository))
end

attempt() do
    automatic = get(ENV, "JULIA_PKG_PRECOMPILE_AUTO", "1")
    ENV["JULIA_PKG_PRECOMPILE_AUTO"] = "0"
    sources, names, home = listed("develop"), listed("add"), setting("home")
    if home === nothing
        repositories, deps, inputs = [], Table(), copy(sources)
    else
        with_tests = setting("tests") !== nothing
        sources, repositories, deps = start_from(home, sources, with_tests)
        inputs = paths_read(home, sources, with_tests)
    end
    asked(name) = any(wanted -> startswith(wanted, name * "@"), names)
    filter!(path -> !asked(read_project(path)["name"]), sources)
    isempty(repositories) || Pkg.add(repositories)
    isempty(sources) || Pkg.develop([PackageSpec(; path) for path in sources])
    home === nothing || expose(collect(keys(deps)), deps)
    setting("foreign") === nothing || leave(setting("foreign"), sources)
    present = home === nothing ? String[] : [info.name for info in values(Pkg.dependencies())]
    isempty(intersect(names, present)) || expose(intersect(names, present))
    isempty(setdiff(names, present)) || Pkg.add(specification.(setdiff(names, present)))
    isempty(setting("code")) || expose(call_either_recorder(folder, :packages_in, setting("code")))
    home === nothing || (list_preferred(); resolve_if_possible(); Pkg.instantiate())
    # Only a copy of ours is built: building writes into the package's folder.
    built = [read_project(path)["name"] for path in sources if isfile(joinpath(path, "deps", "build.jl"))]
    setting("build") === nothing || isempty(built) || Pkg.build(built)
    try
        automatic == "0" || call_either_recorder(
            folder,
            :list_stale,
            folder,
            Base.PkgId[Base.PkgId(uuid, info.name) for (uuid, info) in Pkg.dependencies()]
        )
        automatic == "0" || Pkg.precompile()  # in parallel, and with every extension
    catch problem
        problem isa InterruptException && rethrow()  # the recording meets any other again, and reports it
    end
    reply_installed(inputs, repositories)
end

end
