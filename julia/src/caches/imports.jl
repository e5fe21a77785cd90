# Find which of its dependencies a package imports on this machine, as far as its source shows. That matters on a
# Julia that precompiles a package only as it is imported.

"""
Return whether a condition asks only about Julia and the system, so that it can be evaluated without the package.
"""
function is_about_julia(condition)
    condition isa Symbol &&
        return condition in (:VERSION, :Sys, :Base, :Core, :isdefined, :!, :<, :<=, :>, :>=, :(==), :!=, :≥, :≤, Symbol("@v_str"))
    return !(condition isa Expr) ||
           condition.head in (:call, :., :&&, :||, :comparison, :macrocall) && all(is_about_julia, condition.args)
end

"Evaluate a condition. Return `nothing` if only the package could tell."
function holds(condition)
    is_about_julia(condition) || return nothing
    try
        return Core.eval(Module(), condition) === true
    catch
        return nothing
    end
end

"Add the names that top-level code imports to `taken`, or to `skipped` if they are in a branch that is not taken."
function note_imports!(taken::Vector{Symbol}, skipped::Vector{Symbol}, code)
    code isa Expr || return
    if code.head === :using || code.head === :import
        for path in code.args
            while path isa Expr && path.head !== :.
                path = path.args[1]  # `A: b` and `A as B`
            end
            push!(taken, path.args[1])
        end
    elseif code.head in (:if, :elseif, :&&, :||)
        condition = code.head === :elseif ? code.args[1].args[end] : code.args[1]
        answer = holds(condition)
        for i in 2:length(code.args)
            is_skipped = answer === (code.head === :|| || i == 3)
            note_imports!(is_skipped ? skipped : taken, skipped, code.args[i])
        end
    elseif code.head in (:toplevel, :module, :block, :macrocall)
        foreach(part -> note_imports!(taken, skipped, part), code.args)
    end
end

"Return the texts of a package's own files, without its extensions, tests and manual."
function package_texts(source::String)
    texts, folders = String[], String[dirname(dirname(source))]
    for folder in folders, name in readdir(folder)
        path = joinpath(folder, name)
        if isdir(path)
            startswith(name, '.') || name in ("ext", "test", "docs") || islink(path) || push!(folders, path)
        elseif endswith(name, ".jl") && isfile(path)
            push!(texts, read(path, String))
        end
    end
    return texts
end

"""
Return the `dependencies` that the source never names, or imports only in a branch that this machine does not
take.
"""
function not_imported(source::String, dependencies::Vector{Base.PkgId})
    isempty(dependencies) && return dependencies
    texts, taken, skipped = package_texts(source), Symbol[], Symbol[]
    named = filter(id -> any(contains(id.name), texts), dependencies)
    for text in texts
        any(id -> contains(text, id.name), named) && contains(text, r"\b(using|import)\b") &&
            note_imports!(taken, skipped, Meta.parseall(text))
    end
    return filter(id -> !(id in named) || Symbol(id.name) in skipped && !(Symbol(id.name) in taken), dependencies)
end
