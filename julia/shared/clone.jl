# Give the active project, which is one of ours, what the user's project in `home` would have once it was
# resolved. This file is included after manifests.jl. The user's files are only read.

is_package(project) = haskey(project, "name") && haskey(project, "uuid")

"""
Return the packages that are in no registry, or that the projects in `folders` want from elsewhere.

Those are the folders themselves, their `[sources]`, and the members of their workspaces that they depend on.
Julia before 1.11 knows none of these, so Pkg has to be told of each.
"""
function unregistered(folders, wanted = Table())
    paths, repositories = Dict{String,String}(), Dict{String,Pkg.PackageSpec}()
    for folder in folders
        project = read_project(folder)
        is_package(project) && get!(paths, project["name"], folder)
        needed(name) =
            haskey(get(project, "deps", Table()), name) || folder == folders[1] && haskey(wanted, name)
        visit(path) = any(other -> samefile(other, path), folders) || push!(folders, path)
        for (name, source) in get(project, "sources", Table())
            needed(name) || continue
            if haskey(source, "path")
                path = normpath(folder, source["path"])
                isdir(path) || error("[sources] wants $name from $path, which is not there")
                visit(path)
            elseif haskey(source, "url")
                get!(
                    repositories,
                    name,
                    PackageSpec(;
                        name,
                        (
                            Symbol(key) => source[key] for
                            key in ("url", "rev", "subdir") if haskey(source, key)
                        )...
                    )
                )
            end
        end
        # A project in test/ or docs/ means the package around it.
        above = dirname(rstrip(normpath(folder), ('/', '\\')))
        for member in [workspace_of(folder); project_file(above) === nothing ? String[] : [above]]
            needed(get(read_project(member), "name", "")) && visit(member)
        end
    end
    return collect(values(paths)), collect(values(repositories))
end

"""
Return the dependencies that `Pkg.test` adds to the package in `home`, and the folder of the project that lists
them.
"""
function test_dependencies(home)
    tests = joinpath(home, "test")
    project_file(tests) === nothing || return get(read_project(tests), "deps", Table()), [tests]
    project = read_project(home)
    known = merge((get(project, key, Table()) for key in ("weakdeps", "extras", "deps"))...)
    return Table(name => known[name] for name in get(get(project, "targets", Table()), "test", String[])),
    String[]
end

function as_project(action, home)
    ours = Base.active_project()
    Base.set_active_project(project_file(home))
    try
        return action()
    finally
        Base.set_active_project(ours)
    end
end

"Start from the user's manifest, if there is one for this Julia, so that their versions are kept."
function seed_manifest(home, target)
    env = environment(project_file(home))
    is_usable =
        isfile(env.manifest_file) &&
        Base.thisminor(something(env.manifest.julia_version, VERSION)) == Base.thisminor(VERSION)
    is_usable && write_manifest(env.manifest, target)
end

"""
Write the active project for the user's project in `home` and the `others`.

This returns the packages to develop, those to add from repositories, and all that the user's code may load.
"""
function start_from(home, others, with_tests)
    target, project = dirname(Base.active_project()), read_project(home)
    deps =
        filter(pair -> !haskey(get(project, "weakdeps", Table()), pair.first), get(project, "deps", Table()))
    tested, test_projects = with_tests ? test_dependencies(home) : (Table(), String[])
    merge!(deps, tested)
    seed_manifest(home, target)
    write_preferences(as_project(Base.get_preferences, home), target)
    bounds = merge((get(read_project(folder), "compat", Table()) for folder in [test_projects; home])...)
    # Pkg takes a bound only for a package that the project lists.
    write_table(
        Base.active_project(),
        Table("extras" => deps, "compat" => filter(pair -> haskey(deps, pair.first), bounds))
    )
    return unregistered([home; test_projects; others], tested)..., deps
end

"""
Add the packages that have preferences to the project's `[extras]`. Julia finds their preferences only if the
project lists them.
"""
function list_preferred()
    file = joinpath(dirname(Base.active_project()), "LocalPreferences.toml")
    isfile(file) || return
    project, preferred = TOML.parsefile(Base.active_project()), TOML.parsefile(file)
    extras = get!(project, "extras", Table())
    for (uuid, info) in Pkg.dependencies()
        haskey(preferred, info.name) && (extras[info.name] = string(uuid))
    end
    write_table(Base.active_project(), project)
end
