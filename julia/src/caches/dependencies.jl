# Find what loading a package brings with it, as the environments on the load path say.

const Table = Dict{String,Any}

"Return a package's name with its UUID, which is how every reply names it."
key(id::Base.PkgId) = Any[id.name, id.uuid === nothing ? nothing : string(id.uuid)]

"Return whether a package is there before anything is loaded."
is_built_in(id::Base.PkgId) = Base.root_module_exists(id) || Base.in_sysimage(id)

function project_around(source::String)
    file = Base.locate_project_file(dirname(dirname(source)))
    return file isa String && isfile(file) ? Base.parsed_toml(file) : Table()
end

"Return the entries of an environment's manifest, by name. There are none if it has no manifest."
function manifest_with(environment::String)
    project = Base.env_project_file(environment)
    file = project isa String ? Base.project_file_manifest_path(project) : nothing
    return file === nothing ? Table() : Base.get_deps(Base.parsed_toml(file))
end

"Return a package's entry in its manifest, or else its own project file. Both name what it needs."
function description(id::Base.PkgId, source::String, manifest)
    for entry in get(manifest, id.name, Any[])
        get(entry, "uuid", nothing) == string(id.uuid) && return entry
    end
    return project_around(source)
end

"Return the packages in one table of an entry, by name. A manifest leaves out the UUID where the name is enough."
function listed_in(entry, table::String, manifest)
    found, names = Dict{String,Base.PkgId}(), get(entry, table, Table())
    for name in (names isa Table ? keys(names) : names)
        uuid = names isa Table ? names[name] : haskey(manifest, name) ? manifest[name][1]["uuid"] : nothing
        uuid === nothing || (found[name] = Base.PkgId(Base.UUID(uuid), name))
    end
    return found
end

"Return a package's dependencies, and its extensions, each with all that must have loaded before it does."
function needs(id::Base.PkgId, source::String, environment::String)
    manifest = manifest_with(environment)
    entry = description(id, source, manifest)
    strong, weak = listed_in(entry, "deps", manifest), listed_in(entry, "weakdeps", manifest)
    dependencies, extensions = Base.PkgId[], Any[]
    for (name, other) in strong
        # In a project file, what is in both tables is only weak.
        haskey(entry, "name") && haskey(weak, name) || is_built_in(other) || push!(dependencies, other)
    end
    for (name, wanted) in get(entry, "extensions", Table())
        triggers = Any[id]
        for trigger in (wanted isa String ? String[wanted] : wanted)
            push!(triggers, get(weak, trigger, get(strong, trigger, nothing)))
        end
        nothing in triggers || push!(extensions, Base.PkgId(Base.uuid5(id.uuid, name), name) => triggers)
    end
    return dependencies, extensions
end

"Return the names of the active project's dependencies, and of its own package if it is one."
function whole_project()
    file = Base.active_project()
    project = file !== nothing && isfile(file) ? Base.parsed_toml(file) : Table()
    names = sort!(String[name for name in keys(get(project, "deps", Table()))])
    filter!(name -> !haskey(get(project, "weakdeps", Table()), name), names)
    return haskey(project, "name") && haskey(project, "uuid") ? push!(names, project["name"]) : names
end
