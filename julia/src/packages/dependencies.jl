# Find which packages each loaded one needs, and how much it uses them.

const USES_PER_DEPENDENCY = 20

function own_table(package::Package, name::String)
    file = isempty(package.folder) ? nothing : Base.locate_project_file(package.folder)
    table = file isa String ? get(Base.parsed_toml(file), name, nothing) : nothing
    return table isa Dict{String,Any} ? table : Dict{String,Any}()
end

"Return the names of a package's dependencies, or of an extension's package and triggers."
function needed_by(id::Base.PkgId, package::Package)
    if id.name != package.name
        triggers = get(own_table(package, "extensions"), id.name, String[])
        return push!(triggers isa String ? String[triggers] : copy(triggers::Vector{String}), package.name)
    end
    weak = own_table(package, "weakdeps")
    return sort!(String[name for name in keys(own_table(package, "deps")) if !haskey(weak, name)])
end

"Return the names in a package's source that are a dependency's, apart from the dependency's own name."
function names_used(uses::Uses, dependency::Module)
    is_module(name::Symbol) = any(mod -> isdefined(mod, name) && getglobal(mod, name) === dependency, uses.modules)
    plain = Symbol[name for (name, owners) in uses.owners if dependency in owners && !is_module(name)]
    qualified = Symbol[name for (outer, name) in uses.qualified if dependency in owners!(uses, outer) && is_module(outer)]
    return sort!(unique!(identity, String[String(name) for name in vcat(plain, qualified)]))
end

"Return as JSON, for each of a package's dependencies, how much the package uses it and on which lines."
function uses_json(sources::Sources, mod::Module, uses::Uses)
    place(at::LineNumberNode) = line_json(sources, mod, at.file::Symbol, at.line)
    rows = String[]
    for dependency in uses.dependencies
        own = Use[use for use in uses.found if use.dependency === dependency]
        found = vcat(filter(use -> !use.adds_method, own), filter(use -> use.adds_method, own))
        imported = findfirst(pair -> pair.first === nameof(dependency), uses.imports)
        push!(rows, json_object([
            "dependency" => json(String(nameof(dependency))), "count" => json(length(found)),
            "methods" => json(count(use -> use.adds_method, found)),
            "lines" => json_array(String[place(use.at) for use in first(found, USES_PER_DEPENDENCY)]),
            "names" => json(names_used(uses, dependency)),
            "imported_at" => imported === nothing ? "null" : place(uses.imports[imported].second)]))
    end
    return json_array(rows)
end

"Return whether the package `name`, or one that it needs at any depth, is among the `wanted`."
function brings(needs::Dict{String,Vector{String}}, name::String, wanted::Set{String})
    reached = String[name]
    for each in reached, next in get(needs, each, String[])
        next in reached || push!(reached, next)
    end
    return any(each -> each in wanted, reached)
end

"Return as JSON the line of a package's `module` statement."
function module_line_json(sources::Sources, id::Base.PkgId, mod::Module)
    entry = Base.pkgorigins[id].path
    entry isa String || return "null"
    lines = readlines(IOBuffer(source_text!(sources, Symbol(entry))))
    line = findfirst(text -> startswith(text, "module " * id.name), lines)
    return line === nothing ? "null" : line_json(sources, mod, Symbol(entry), line)
end

"""
Return as JSON the capture's `dependencies`.

A package's source is read only if it is one of the studied packages, and has a dependency that brings
invalidations and that the user did not load.
"""
function dependencies_json(draft::Draft, graph::Graph)
    packages, needs, causing = draft.tables.packages, Dict{String,Vector{String}}(), Set{String}()
    package_for(mod::Module) = packages.list[package_of(packages, mod)]
    for method in keys(cause_weights(graph, _ -> 1))
        push!(causing, package_for(method.module).name)
    end
    loaded = Pair{Base.PkgId,Module}[
        id => mod for (id, mod) in Base.loaded_modules if haskey(Base.pkgorigins, id) && mod !== SnoopCollapse
    ]
    for (id, mod) in loaded
        needs[id.name] = needed_by(id, package_for(mod))
    end
    rows, roots = String[], vcat(draft.request.packages, draft.request.preload)
    for (id, mod) in loaded
        package = package_for(mod)
        fields = ["name" => json(id.name), "needs" => json(needs[id.name]), "is_extension" => json(id.name != package.name)]
        if package.kind == "package" && id.name in draft.studied
            push!(fields, "module_at" => module_line_json(draft.sources, id, mod))
            direct = Module[other for (key, other) in loaded if key.name in needs[id.name]]
            any(name -> !(name in roots) && brings(needs, name, causing), needs[id.name]) &&
                push!(fields, "uses" => uses_json(draft.sources, mod, uses_in(mod, package.folder, direct)))
        end
        push!(rows, json_object(fields))
    end
    return json_array(sort!(rows))
end
