# Find what makes each loaded package slow to load, or keeps it from its cache. capture/schema.py has the row, as
# `LoadedPackage`.

const COMPILED_LINES = 3

"""
Return the fields for the line that keeps a package from being cached, and for the method that it overwrites, if
that is why.
"""
function uncached_fields(sources::Sources, mod::Module, entry::String, warnings::String)
    pattern = r"Method definition (.+) in module (\S+) at (.+):(\d+) overwritten(?:(?: in module \S+)? at (.+):(\d+))?"
    for found in eachmatch(pattern, warnings)
        file, line = Symbol(something(found[5], found[3])), parse(Int, something(found[6], found[4]))
        locate(sources.packages, file)[1] == package_of(sources.packages, mod) || continue
        overwrites = json(String[String(found[1]), String(found[2])])
        return ["uncached_at" => line_json(sources, mod, file, line), "overwrites" => overwrites]
    end
    line = findfirst(text -> occursin(r"^[^#]*__precompile__\(\s*false", text), readlines(entry))
    return ["uncached_at" => line === nothing ? "null" : line_json(sources, mod, Symbol(entry), line)]
end

"Return the version of a package that the project has, if another one was loaded before it."
function wanted_version(id::Base.PkgId, entry::String)
    wanted = Base.invokelatest(Base.locate_package, id)::Union{Nothing,String}
    (wanted === nothing || !isfile(wanted) || samefile(wanted, entry)) && return nothing
    return something(project_field(dirname(dirname(wanted)), "version"), "another copy")
end

"Return the preference that switches off a package's workload, or those of all packages."
function workload_switch(id::Base.PkgId)
    preferences = id.uuid === nothing ? Dict{String,Any}() : Base.get_preferences(id.uuid)::Dict{String,Any}
    for name in ("precompile_workload", "precompile_workloads")
        get(preferences, name, nothing) === false && return name
    end
    return nothing
end

function init_json(sources::Sources, mod::Module)
    for inner in modules_in(mod)
        isdefined(inner, :__init__) && Base.binding_module(inner, :__init__) === inner || continue
        method = invoked_method(Tuple{typeof(getglobal(inner, :__init__))}, Base.get_world_counter())
        method isa Method && return line_json(sources, mod, method.file, Int(method.line))
    end
    return "null"
end

"""
Return as JSON the lines of a package's own methods that were compiled while it loaded, with the costliest first.
"""
function compiled_lines_json(sources::Sources, mod::Module, inferred::Vector{Any})
    methods, seconds = Method[], Float64[]
    for code in inferred
        method = code isa CodeInstance ? instance_of(code).def : nothing
        method isa Method && Base.moduleroot(method.module) === mod || continue
        at = findfirst(other -> other.file === method.file && other.line == method.line, methods)
        at === nothing && (at = length(push!(methods, method)); push!(seconds, 0.0))
        seconds[at] += seconds_spent(code)
    end
    costliest = first(methods[sortperm(seconds; rev = true)], COMPILED_LINES)
    return json_array(String[line_json(sources, mod, method.file, Int(method.line)) for method in costliest])
end

function uses_fields(sources::Sources, mod::Module, uses::Uses)
    requires = String[
        json_array([json(name), line_json(sources, mod, at.file::Symbol, at.line)]) for (name, at) in uses.requires
    ]
    return ["uses" => uses_json(sources, mod, uses), "requires" => json_array(requires)]
end

function loaded_fields(sources::Sources, id::Base.PkgId, mod::Module, roots::Vector{String}, warnings::String)
    package, origin = sources.packages.list[package_of(sources.packages, mod)], Base.pkgorigins[id]
    needs, entry = needed_by(id, package), origin.path::String
    fields = [
        "name" => json(id.name), "needs" => json(needs), "is_extension" => json(id.name != package.name),
        "init" => init_json(sources, mod)]
    origin.cachepath === nothing && isfile(entry) && append!(fields, uncached_fields(sources, mod, entry, warnings))
    package.kind == "package" && id.name == package.name || return fields
    push!(fields, "version" => json(package.version), "wanted" => json(wanted_version(id, entry)))
    push!(fields, "switched_off_by" => json(workload_switch(id)))
    is_studied = id.name in roots || is_developed(package)
    is_studied || isdefined(mod, Symbol("@require")) || return fields
    dependencies = Module[other for (key, other) in Base.loaded_modules if is_studied && key.name in needs]
    return append!(fields, uses_fields(sources, mod, uses_in(mod, package.folder, dependencies)))
end

"""
Return as JSON a row for each loaded package.

`roots` are the packages that were asked for, and `started` is the time at which this Julia had started. `warnings`
is what Julia printed as they loaded, and `inferred` is the code that it inferred meanwhile. Another process has
just loaded the same packages, so one that precompiled here does so at every load.
"""
function loaded_json(roots::Vector{String}, warnings::String, inferred::Vector{Any}, started::Float64)
    sources, rows, precompiled = Sources(Packages()), String[], precompiled_since(started)
    for (id, mod) in Base.loaded_modules
        origin = Base.in_sysimage(id) || is_our_package(id.name) ? nothing : get(Base.pkgorigins, id, nothing)
        (origin === nothing || origin.path === nothing) && continue
        fields = loaded_fields(sources, id, mod, roots, warnings)
        push!(fields, "is_cached" => json(origin.cachepath !== nothing && !(id.name in precompiled)))
        push!(rows, json_object(push!(fields, "compiled" => compiled_lines_json(sources, mod, inferred))))
    end
    return json_array(sort!(rows))
end
