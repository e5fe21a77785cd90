# Which preference has changed since a cache was made. A cache keeps only their names, and a hash of the values.

"Values that a preference may have had: none, a switch, a small number, or a string from the package's source."
function likely_values(header)
    values = Any[nothing, true, false]
    append!(values, -1:256)
    for file in header[:includes]
        isfile(file.filename) && endswith(file.filename, ".jl") || continue
        for found in eachmatch(r"\"([\w.+/-]{1,40})\"", String(filter(<(0x80), read(file.filename))))
            length(values) < 2000 && push!(values, String(found[1]))
        end
    end
    return values
end

shown(value) = value === nothing ? "unset" : repr(value)

"Rows of a name, its old value or `nothing` if that cannot be told, and its value now."
function changed_preferences(id::Base.PkgId, header)
    names, wanted = header[:preferences], header[:preferences_hash]
    Base.get_preferences_hash(id.uuid, names) == wanted && return Any[]
    current = Base.get_preferences(id.uuid)
    values = Any[get(current, name, nothing) for name in names]
    set = findall(!isnothing, values)
    wanted == 0 && return Any[Any[names[i], "unset", shown(values[i])] for i in set]
    # One that is set now is likelier to have been changed than one that is not.
    for old in likely_values(header), i in [set; setdiff(eachindex(names), set)]
        preferences_hash(setindex!(copy(values), old, i)) == wanted &&
            return Any[Any[names[i], shown(old), shown(values[i])]]
    end
    return Any[Any[names[i], nothing, shown(values[i])] for i in (isempty(set) ? eachindex(names) : set)]
end

"The files that hold the preferences, and those that say which versions load."
function environment_files()
    found = String[]
    for environment in Base.load_path()
        project = Base.env_project_file(environment)
        project isa String || continue
        push!(found, project, something(Base.project_file_manifest_path(project), project))
        foreach(name -> push!(found, joinpath(dirname(project), name)), Base.preferences_names)
    end
    return filter!(isfile, unique!(found))
end
