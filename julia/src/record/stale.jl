# Find why packages have to precompile, in Julia's own words.

"Return a table of a package's project file. It is empty if there is none."
function project_table(id::Base.PkgId, name::String)
    path = Base.in_sysimage(id) ? nothing : Base.locate_package(id)
    project = path === nothing ? nothing : Base.locate_project_file(dirname(dirname(path::String)))
    table = project isa String ? get(Base.parsed_toml(project), name, nothing) : nothing
    return table isa Dict{String,Any} ? table : Dict{String,Any}()
end

"Return the packages `ids`, and all that they depend on."
function with_dependencies(ids::Vector{Base.PkgId})
    found = copy(ids)
    for id in found
        for name in keys(project_table(id, "deps"))
            other = Base.identify_package(id, name)
            other === nothing || other in found || push!(found, other)
        end
    end
    return found
end

"Write down the packages and extensions that loading `ids` will precompile, so that the wait can be counted."
function list_stale(folder::String, ids::Vector{Base.PkgId})
    wanted = with_dependencies(ids)
    loaded = String[id.name for id in wanted]
    filter!(id -> !Base.in_sysimage(id) && Base.locate_package(id) !== nothing, wanted)
    stale = String[id.name for id in wanted if !is_precompiled(id, Base.locate_package(id)::String)]
    for id in wanted, (name, triggers) in project_table(id, "extensions")
        needs = push!(triggers isa String ? String[triggers] : copy(triggers::Vector{String}), id.name)
        all(in(loaded), needs) && any(in(stale), needs) && push!(stale, name)
    end
    return write(joinpath(folder, "stale"), join(stale, '\n'))
end

"Return why Julia would not use the newest cache of a package. Julia gives its reason only as a debug message."
function why_stale(id::Base.PkgId)
    path, caches = Base.locate_package(id), Base.find_all_in_cache_path(id)
    (path === nothing || isempty(caches)) && return "it had no cache file"
    said = IOBuffer()
    Base.CoreLogging.with_logger(Base.CoreLogging.SimpleLogger(said, Base.CoreLogging.Debug)) do
        Base.stale_cachefile(load_spec(id, path), caches[argmax(map(mtime, caches))])
    end
    reason = match(r"(?:Rejecting|Ignoring) (?:stale )?cache file .*?\.ji\b(.*)", String(take!(said)))
    reason === nothing && return "a dependency changed"
    occursin("because it is for file ", reason[1]) && return "its cache file is for a copy in another folder"
    # Julia says neither "because" nor "since" of a header that it cannot read, or of code for another processor.
    occursin(r" (?:because|since) ", reason[1]) ||
        return "its cache file is for another build of Julia or another CPU"
    text = replace(reason[1], r"^.*?(?:because|since) " => "", r" \((?:mtime|file size|hash)[^)]*\)" => "")
    return String(
        strip(replace(text, r"(?<![\w.])(?:[A-Za-z]:)?[/\\].*?[/\\](?=[^/\\]*(?: |$)(?![^\"]*[/\\]))" => ""))
    )
end

"""
Return, by name, why `ids` and all that they depend on would precompile. A reason means nothing for a package that
is not stale.
"""
function reasons_to_precompile(ids::Vector{Base.PkgId})
    reasons = Dict{String,String}()
    # Compiling the code that prints Julia's debug messages takes longer than starting Julia, so it is interpreted.
    interpret!(Base, true)
    interpret!(Base.CoreLogging, true)
    @guarded Gaps() "reasons" nothing foreach(
        id -> Base.in_sysimage(id) || (reasons[id.name] = why_stale(id)),
        with_dependencies(ids)
    )
    interpret!(Base, false)
    interpret!(Base.CoreLogging, false)
    return reasons
end

pairs_json(reasons::Dict{String,String}) =
    json_array(String[json([name, reason]) for (name, reason) in reasons])

"Load `ids`, and return as JSON the packages that this precompiled, each with the reason."
function precompile_by_loading(ids::Vector{Base.PkgId})
    reasons, began = reasons_to_precompile(ids), time()
    try
        foreach(id -> Base.invokelatest(Base.require, id), ids)
    catch problem
        problem isa InterruptException && rethrow()  # the recording meets any other again, and reports it
    end
    return json_array(
        String[
            json([name, get(reasons, name, "an extension of a package that changed")]) for
            name in precompiled_since(began)
        ]
    )
end
