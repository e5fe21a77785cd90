# Loading a script's packages again in another process, each as the script loaded it. A package's
# `__init__` may act on `ENV` and on the working folder, so it must never meet others than the script's.

"What Julia has around it as it loads a package."
surroundings() = (try pwd() catch; "" end, Base.load_path(), copy(ENV))

"""
A package's name and UUID, the working folder, the load path, and each variable that was changed in `ENV`. A variable
that was deleted has `nothing` as its value.
"""
const PackageLoad =
    Tuple{String,Union{Nothing,String},String,Vector{String},Vector{Pair{String,Union{Nothing,String}}}}

"""
Describe each package in `noted`, which has a `PkgId` and then its `surroundings`, in turn. Of `ENV`, only what
differs from `usual` is kept.
"""
function package_loads(noted, usual)
    loads = PackageLoad[]
    for i in 1:2:length(noted)
        id = noted[i]::Base.PkgId
        folder, load_path, variables = noted[i + 1]::Tuple{String,Vector{String},Dict{String,String}}
        changes = Pair{String,Union{Nothing,String}}[]
        for key in union(keys(variables), keys(usual))
            # Windows keeps each drive's working folder under a name such as `=C:`, which cannot be set.
            (startswith(key, '=') || get(usual, key, nothing) == get(variables, key, nothing)) && continue
            push!(changes, Pair{String,Union{Nothing,String}}(key, get(variables, key, nothing)))
        end
        push!(loads, (id.name, id.uuid === nothing ? nothing : string(id.uuid), folder, load_path, changes))
    end
    return loads
end

"Call `load` with the `PkgId` of each package in `loads`, in the surroundings that it had."
function replay_loads(load, loads)
    home, usual_path = pwd(), copy(LOAD_PATH)
    for (name, uuid, folder, load_path, changes) in loads
        append!(empty!(LOAD_PATH), load_path)
        cd(isdir(folder) ? folder : home)
        try
            withenv(() -> load(Base.PkgId(uuid === nothing ? nothing : Base.UUID(uuid), name)), changes...)
        finally
            cd(home)
            append!(empty!(LOAD_PATH), usual_path)
        end
    end
end
