# Describe the cache files of the packages `named`, or of the whole project, and of all that loads with them.
module SnoopCollapseCaches
include("../shared/interpreted.jl")
include("../shared/request.jl")
interpret_base()
include("../shared/reply.jl")
for file in ("internals/cache_files", "caches/dependencies", "caches/imports", "caches/preferences", "caches/files")
    include("../src/$file.jl")
end

function package_fields(id::Base.PkgId, source::String, needed, is_extension::Bool)
    caches = Any[cache_fields(id, source, path) for path in cache_paths(id)]
    has_valid = any(cache -> get(cache, "is_valid", false), caches)
    asks_source = !(PRECOMPILES_ALL_LISTED || has_valid || is_extension)
    return Dict{String,Any}(
        "unused" => Any[key(other) for other in (asks_source ? not_imported(source, needed) : ())],
        "has_hidden_cache" => !has_valid && has_hidden_cache(id, source),
        "key" => key(id),
        "source" => exact(source),
        "version" => version_at(source),
        "needs" => Any[key(other) for other in needed if !is_built_in(other)],
        "caches" => caches,
        "julias" => isempty(caches) ? other_julias(id) : String[]
    )
end

"""
Return the rows for the packages `ids`, their dependencies, and the extensions that those trigger. Also return the
names of those that are not installed.
"""
function rows_for(ids::Vector{Base.PkgId})
    rows, absent, extensions, seen = Any[], String[], Any[], Set{Base.PkgId}()
    while !isempty(ids)
        id = pop!(ids)
        (id in seen || is_built_in(id)) && continue
        push!(seen, id)
        located = locate_with_environment(id)
        located === nothing && (push!(absent, id.name); continue)
        dependencies, own_extensions = needs(id, located[1], located[2])
        push!(rows, package_fields(id, located[1], dependencies, false))
        append!(ids, dependencies)
        append!(extensions, own_extensions)
    end
    for (id, triggers) in extensions
        all(trigger -> trigger in seen || is_built_in(trigger), triggers) || continue
        source = Base.find_ext_path(dirname(dirname(Base.locate_package(triggers[1]))), id.name)
        isfile(source) || continue
        push!(rows, setindex!(package_fields(id, source, triggers, true), triggers[1].name, "parent"))
    end
    return rows, absent
end

attempt() do
    Base.LOADING_CACHE[] = Base.LoadingCache()  # so that each package is looked up once
    names = isempty(listed("named")) ? whole_project() : listed("named")
    ids = Base.PkgId[id for id in map(Base.identify_package, names) if id !== nothing]
    packages, absent = rows_for(copy(ids))
    reply((;
        project = Base.active_project() === nothing ? nothing : exact(Base.active_project()),
        wanted = Any[key(id) for id in ids if !is_built_in(id)],
        unknown = filter(name -> Base.identify_package(name) === nothing, names),
        known = whole_project(),
        absent,
        packages,
        builds = Any[Any[key(id), string(build; base = 16)] for (id, build) in Builds.LIST],
        files = Any[Any[exact(file), mtime(file)] for file in environment_files()],
        depots = String[exact(depot) for depot in DEPOT_PATH],
        bundled_depot = exact(BUNDLED_DEPOT),
        precompiles_all_listed = PRECOMPILES_ALL_LISTED,
        overlooks_false = overlooks_false(),
        cpu = Base.current_image_targets()[1].name,
        most_files = Base.MAX_NUM_PRECOMPILE_FILES[]
    ))
end

end
