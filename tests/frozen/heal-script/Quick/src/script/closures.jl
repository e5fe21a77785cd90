# Julia numbers closures as it meets them, so the same closure has another name in another module.

"For each function type in `mod` that has a generated name, where it is written: the same text in any module."
function closure_places(mod::Module)
    found = Pair{Symbol,Method}[]
    for name in names(mod; all = true)
        (startswith(String(name), '#') && !startswith(String(name), "##statement") && isdefined(mod, name)) || continue
        type = getglobal(mod, name)
        (type isa Type && type <: Function) || continue
        matches = Base._methods_by_ftype(Tuple{type,Vararg{Any}}, -1, Base.get_world_counter())
        matches isa Vector{Any} && !isempty(matches) && push!(found, name => (matches[1]::Core.MethodMatch).method)
    end
    counts, places = Dict{String,Int}(), Dict{Symbol,String}()
    for (name, method) in found[sortperm(UInt[pair.second.primary_world for pair in found])]
        # A generator's function has no line, so its arguments and what it captures must tell it from others.
        variables = join(String[String(each) for each in (Base.method_argnames(method)[2:end]..., fieldnames(getglobal(mod, name))...)], ",")
        place = string(method.file, ":", method.line, ":", replace(variables, r"\d" => ""))
        counts[place] = get(counts, place, 0) + 1
        places[name] = string(place, ":", counts[place])
    end
    return places
end
