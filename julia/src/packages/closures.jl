# Julia numbers closures as it meets them, so the same closure has another name in another module.

"""
Each function type with a generated name in `root` and its submodules, in the order of definition. A row has
the module's path from `root`, the name, the file, the line, and the names of its arguments and of what it
captures.
"""
function closures_json(root::Module)
    rows, worlds = String[], UInt[]
    for mod in modules_in(root), name in defined_names(mod)
        value = getglobal(mod, name)
        if startswith(String(name), '#') && value isa Type && value <: Function
            matches = Base._methods_by_ftype(Tuple{value,Vararg{Any}}, -1, Base.get_world_counter())
            (matches isa Vector{Any} && !isempty(matches)) || continue
            method = (matches[1]::Core.MethodMatch).method
            # A generator's function may have no line, so its variables must tell it from others.
            variables = join(
                String[
                    String(each) for each in (Base.method_argnames(method)[2:end]..., fieldnames(value)...)
                ],
                ","
            )
            path = join(String["." * String(part) for part in Base.tail(fullname(mod))])
            push!(
                rows,
                json_array([
                    json(path),
                    json(String(name)),
                    json(String(method.file)),
                    json(Int(method.line)),
                    json(replace(variables, r"\d" => ""))
                ])
            )
            push!(worlds, method.primary_world)
        end
    end
    return json_array(rows[sortperm(worlds)])
end
