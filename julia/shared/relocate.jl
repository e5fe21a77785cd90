# Mend the relative paths in a copy of a package, which lead nowhere from the copy's place. This file is included
# after clone.jl. Only copies are written.

source_paths(folder) = String[
    absolute(folder, source["path"]) for
    source in values(get(read_project(folder), "sources", Table())) if haskey(source, "path")
]

"Return whether Pkg would follow the `[sources]` of the project in `folder` into `home`."
function leads_to(home, folder, seen = Set{String}())
    (project_file(folder) === nothing || realpath(folder) in seen) && return false
    push!(seen, realpath(folder))
    return any(path -> is_inside(path, home) || leads_to(home, path, seen), source_paths(folder))
end

"""
Return the folder from which the copy's tests should load the project that is in `path`.

`places` pairs each original folder with its copy, and begins with the package's own. Another package whose
`[sources]` lead back to the original package is copied too, so that it can be pointed at the copy.
"""
function placed!(places, path)
    project_file(path) === nothing && return path
    path, (home, copy) = realpath(path), places[1]
    known = findfirst(pair -> pair.first == path, places)
    known === nothing || return places[known].second
    if is_inside(path, home)
        place = absolute(copy, relpath(path, home))
    elseif leads_to(home, path)
        place = mkpath(joinpath(dirname(copy), "beside", string(length(places))))
        foreach(name -> cp(joinpath(path, name), joinpath(place, name)), setdiff(readdir(path), [".git"]))
    else
        return path
    end
    push!(places, path => place)
    repoint!(places, path, place)
    return place
end

"Rewrite the paths in the project file and the manifest that were copied from `original` to `copy`."
function repoint!(places, original, copy)
    project, env = read_project(original), environment(project_file(original))
    sources = filter(source -> haskey(source, "path"), collect(values(get(project, "sources", Table()))))
    foreach(source -> source["path"] = placed!(places, absolute(original, source["path"])), sources)
    # Each file is removed first, since it could be a link to the user's.
    isempty(sources) || (file = project_file(copy); rm(file); write_table(file, project))
    (isfile(env.manifest_file) && samefile(dirname(env.manifest_file), original)) || return
    foreach(
        entry -> entry.path === nothing || (entry.path = placed!(places, entry.path)),
        values(env.manifest)
    )
    file = joinpath(copy, basename(env.manifest_file))
    rm(file; force = true)
    write_manifest(env.manifest, splitdir(file)...)
end

"""
Let the tests of `copy` find, through the active project, the unregistered packages that those of `original`
find.
"""
function relocate(original, copy)
    places = [realpath(original) => copy]
    repoint!(places, original, copy)
    tested, test_projects = test_dependencies(original)
    foreach(folder -> placed!(places, folder), test_projects)
    # The paths of a package that Pkg installed from a larger repository lead nowhere. The registry then chooses
    # its dependencies.
    all(isdir, reduce(vcat, source_paths.([original; test_projects]))) || return
    paths, repositories = unregistered([original; test_projects], tested)
    present = collect(values(environment(Base.active_project()).manifest))
    paths = filter(
        path -> !any(entry -> entry.path !== nothing && samefile(entry.path, path), present),
        [placed!(places, path) for path in paths]
    )
    filter!(wanted -> !any(entry -> entry.name == wanted.name, present), repositories)
    withenv("JULIA_PKG_PRECOMPILE_AUTO" => "0") do
        isempty(repositories) || Pkg.add(repositories; io = devnull)
        isempty(paths) || Pkg.develop([PackageSpec(; path) for path in paths]; io = devnull)
    end
end
