# Loading a script's packages again in another process, each as the script loaded it. A package's
# `__init__` may act on `ENV` and on the working folder, so it must never meet others than the script's.

"What Julia has around it as it loads a package."
surroundings() = (try pwd() catch; "" end, Base.load_path(), copy(ENV))

"""
Write `loads`, which has each package's `PkgId` and then its `surroundings`. Of `ENV` only what differs
from `usual` is written. A word begins with a letter for its kind, and ends with a NUL.
"""
function write_loads(file, loads, usual)
    words = String[]
    for i in 1:2:length(loads)
        id = loads[i]::Base.PkgId
        folder, load_path, variables = loads[i + 1]::Tuple{String,Vector{String},Dict{String,String}}
        push!(words, "N" * id.name, "I" * string(id.uuid), "F" * folder)
        append!(words, String["P" * entry for entry in load_path])
        for key in union(keys(variables), keys(usual))
            # Windows keeps each drive's working folder under a name such as `=C:`, which cannot be set.
            (startswith(key, '=') || get(usual, key, nothing) == get(variables, key, nothing)) && continue
            push!(words, haskey(variables, key) ? "S" * key * "=" * variables[key] : "U" * key)
        end
    end
    write(file, join(String[word * "\0" for word in words]))
end

"Call `load` with the `PkgId` of each package in such a file, in the surroundings that it had."
function replay_loads(load, file)
    home, usual_path = pwd(), copy(LOAD_PATH)
    words = String.(split(read(file, String), '\0'; keepempty = false))
    while !isempty(words)
        name, uuid, folder = (popfirst!(words)[2:end] for _ in 1:3)
        changes = Pair{String,Union{Nothing,String}}[]
        empty!(LOAD_PATH)
        while !isempty(words) && words[1][1] != 'N'
            kind, text = words[1][1], popfirst!(words)[2:end]
            if kind == 'P'
                push!(LOAD_PATH, text)
            elseif kind == 'U'
                push!(changes, text => nothing)
            else
                key, value = split(text, '='; limit = 2)
                push!(changes, String(key) => String(value))
            end
        end
        cd(isdir(folder) ? folder : home)
        try
            withenv(() -> load(Base.PkgId(tryparse(Base.UUID, uuid), name)), changes...)
        finally
            cd(home)
            append!(empty!(LOAD_PATH), usual_path)
        end
    end
end
