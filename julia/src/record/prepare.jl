# Answer what jobs/prepare.jl asks before a recording: which packages are wanted, and whether they are ready.

"""
Return the packages that `code` names in `using` and `import`, in order. For the code of a `file`, the files that
it plainly includes count too.
"""
function packages_in(code::String, file::Union{Nothing,String} = nothing, seen::Vector{String} = String[])
    return isempty(code) ? String[] : packages_in_parsed(Base.invokelatest(Meta.parseall, code), file, seen)
end

function packages_in_parsed(@nospecialize(code), file::Union{Nothing,String} = nothing, seen::Vector{String} = String[])
    names, pending = String[], Any[code]
    while !isempty(pending)
        expression = pop!(pending)
        (expression isa Expr && expression.head !== :quote) || continue
        if expression.head === :using || expression.head === :import
            for path in expression.args
                while path isa Expr && path.head !== :.
                    path = path.args[1]  # `A: b` and `A as B`
                end
                name = path isa Expr ? path.args[1] : nothing
                name isa Symbol && !(name in (:., :Base, :Core, :Main)) && push!(names, String(name))
            end
        elseif file !== nothing && expression.head === :call && length(expression.args) == 2 &&
               expression.args[1] === :include && expression.args[2] isa String
            other = normpath(joinpath(dirname(file), expression.args[2]::String))
            isfile(other) && !(other in seen) &&
                append!(names, packages_in(read(other, String), other, push!(seen, other)))
        else
            append!(pending, reverse(expression.args))
        end
    end
    return unique!(names)
end

"""
Return whether a package is a standard library with no extensions. Julia finds such a library by itself, but
extensions only through a manifest.
"""
function needs_no_manifest(name::String)
    project = joinpath(Sys.STDLIB, name, "Project.toml")
    return isfile(project) && !haskey(Base.parsed_toml(project), "extensions")
end

"""
Return whether a project is "ready", has "no manifest", or is "stale". Only for a clone is the manifest looked
into.
"""
function project_state(project::String, deps::Dict{String,Any}, is_clone::Bool)
    manifest = Base.project_file_manifest_path(project)
    manifest === nothing && return all(needs_no_manifest, keys(deps)) ? "ready" : "no manifest"
    is_clone || return "ready"
    content = Base.parsed_toml(manifest)
    entries, made_by = Base.get_deps(content), get(content, "julia_version", string(VERSION))::String
    is_there(name::String, entry::Dict{String,Any}) =
        Base.locate_package(Base.PkgId(Base.UUID(entry["uuid"]::String), name)) !== nothing
    return startswith(made_by, string(VERSION.major, ".", VERSION.minor, ".")) &&
           all(name -> haskey(entries, name), keys(deps)) &&
           all(is_there(name, entry) for (name, versions) in entries for entry in versions) ? "ready" :
           "stale"
end

function direct_dependencies()
    project = Base.active_project()
    dependencies =
        project !== nothing && isfile(project) ? get(Base.parsed_toml(project), "deps", nothing) : nothing
    return dependencies isa Dict{String,Any} ? dependencies : Dict{String,Any}()
end

"""
Add the packages that a request only implies: a script's, all of the project's, or those of a workload that comes
alone.
"""
function imply_packages(folder::String)
    setting(name::String) = isfile(joinpath(folder, name)) ? read(joinpath(folder, name), String) : nothing
    named, script, workload = readlines(joinpath(folder, "packages")), setting("script"), setting("workload")
    implied = setting("all_deps") === nothing ? String[] : sort!(collect(keys(direct_dependencies())))
    if script !== nothing
        append!(
            implied,
            filter(name -> !isdir(joinpath(Sys.STDLIB, name)), packages_in(read(script, String), script))
        )
    elseif workload !== nothing && isempty(named) && setting("code") === nothing
        append!(implied, packages_in(workload, setting("workload_file")))
    end
    for name in implied
        id = Base.identify_package(name)
        id === nothing || Base.in_sysimage(id) || name in named || push!(named, name)
    end
    write(joinpath(folder, "packages"), join(String[name * "\n" for name in named]))
    return named
end

"""
Write to `folder` where each wanted package is, and which the project has. If all are there and
one needs precompiling, load them all, in order, so that extensions are precompiled too.
A script's are left to the script, which may first set `ENV` or choose another project.
"""
function prepare(folder::String)
    packages = imply_packages(folder)
    code = joinpath(folder, "code")
    required = vcat(readlines(joinpath(folder, "bridge")), readlines(joinpath(folder, "preload")), packages)
    names = unique!(vcat(required, isfile(code) ? packages_in(read(code, String)) : String[]))
    found, absent, ready, ids = Pair{String,String}[], String[], true, Base.PkgId[]
    unknown = String[]
    for name in names
        id = Base.identify_package(name)
        # Code may make a package loadable by itself, so only the named ones must be there.
        id === nothing && (push!(name in required ? absent : unknown, name); continue)
        path = Base.locate_package(id)
        push!(ids, id)
        standard = isdir(joinpath(Sys.STDLIB, name))
        standard || push!(found, name => json(path === nothing ? nothing : exact(dirname(dirname(path)))))
        ready = ready && (path === nothing || is_precompiled(id, path))
    end
    project, dependencies = Base.active_project(), direct_dependencies()
    known = collect(keys(dependencies))
    own = project === nothing ? nothing : project_field(dirname(project), "name")
    own === nothing || push!(known, own)
    state =
        project !== nothing && isfile(project) ?
        project_state(project, dependencies, isfile(joinpath(folder, "clone"))) : "ready"
    bridge = "PythonCall" in required ? Base.find_package("PythonCall") : nothing
    write(
        joinpath(folder, "reply"),
        json_object([
            "project" => json(project === nothing ? nothing : exact(project)), "packages" => json(packages),
            "found" => json_object(found),
            "absent" => json(absent), "known" => json(sort!(known)), "unknown" => json(unknown),
            "state" => json(state),
            "load_path" => json(String[exact(path) for path in Base.load_path() if path != Sys.STDLIB]),
            "bridge" =>
                json(bridge === nothing ? nothing : project_field(dirname(dirname(bridge)), "version"))])
    )
    (ready || !isempty(absent) || state != "ready" || isfile(joinpath(folder, "only_look"))) && return nothing
    isfile(joinpath(folder, "script")) &&
        return write(joinpath(folder, "precompiled"), pairs_json(reasons_to_precompile(ids)))
    announce(folder, "precompile", "preparing")
    @guarded Gaps() "stale" nothing list_stale(folder, ids)
    write(joinpath(folder, "precompiled"), precompile_by_loading(ids))
    return nothing
end
