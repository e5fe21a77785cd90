# Find which preferences a cache was made with, and which of them have changed since.

"Return the text of each of a package's source files, without the bytes that are not ASCII."
function sources_of(header)
    files = String[file.filename for file in header[:includes]]
    return String[String(filter(<(0x80), read(file))) for file in files if isfile(file) && endswith(file, ".jl")]
end

"""
Return the text of a preference's value, unless it holds a string that the package's source lacks. That could be a
key or a password.
"""
function shown(value, sources::Vector{String})
    value === nothing && return "unset"
    return is_in_source(value, sources) ? repr(value) : "a value of yours"
end

is_in_source(value, sources) = value isa Real
is_in_source(value::String, sources) = any(contains(repr(value)), sources)
is_in_source(values::Vector, sources) = all(value -> is_in_source(value, sources), values)

"Return the names of its own preferences that a package read while it precompiled."
asked_preferences(id::Base.PkgId, text::String) = String[row[2] for row in saved_preferences(text) if row[1] == id.uuid]
asked_preferences(::Base.PkgId, hashed::Pair) = hashed.first

"""
Return a row for each changed preference: its name, its old value or `nothing` if that cannot be told, and its
value now.
"""
function changed_preferences(id::Base.PkgId, text::String, header)
    rows = Any[]
    for (uuid, name, old) in saved_preferences(text)
        new = get(Base.get_preferences(uuid), name, nothing)
        isequal(old, new) && continue
        owner = findfirst(required -> required.first.uuid == uuid, header[:required])
        owner === nothing || (name = header[:required][owner].first.name * "." * name)
        push!(rows, Any[name, shown(old, sources_of(header)), shown(new, sources_of(header))])
    end
    return rows
end

"""
Return the same rows for a cache that keeps only a hash of the values. The old value is found by trying likely
ones.
"""
function changed_preferences(id::Base.PkgId, (names, wanted)::Pair, header)
    Base.get_preferences_hash(id.uuid, names) == wanted && return Any[]
    current, sources = Base.get_preferences(id.uuid), sources_of(header)
    values = Any[get(current, name, nothing) for name in names]
    row(i, old) = Any[names[i], old, shown(values[i], sources)]
    set = findall(!isnothing, values)
    # A preference that is set now is likelier to have been changed than one that is not.
    for old in likely_values(sources), i in [set; setdiff(eachindex(names), set)]
        preferences_hash(setindex!(copy(values), old, i)) == wanted && return Any[row(i, shown(old, sources))]
    end
    wanted == 0 && return Any[row(i, "unset") for i in set]
    return Any[row(i, nothing) for i in (isempty(set) ? eachindex(names) : set)]
end

"""
Return the values that a preference may have had: none, a switch, a small number, or a string from the package's
source.
"""
function likely_values(sources::Vector{String})
    values = Any[nothing, true, false]
    append!(values, -1:256)
    for source in sources, found in eachmatch(r"\"([\w.+/-]{1,40})\"", source)
        length(values) < 2000 && push!(values, String(found[1]))
    end
    return values
end

"Return the files that hold the preferences, and those that say which versions load."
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
