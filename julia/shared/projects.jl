# Read and write project files.

"Load a standard library by its UUID, since a load path need not have the standard libraries."
function standard_library(name, uuid)
    push!(LOAD_PATH, "@stdlib")
    try
        return Base.require(Base.PkgId(Base.UUID(uuid), name))
    finally
        pop!(LOAD_PATH)
    end
end

const TOML = standard_library("TOML", "fa267f1f-6049-4f14-aa54-33bafae1ed76")

const Table = Dict{String,Any}

write_table(path, table) = open(io -> TOML.print(io, table; sorted = true), path, "w")

is_inside(path, folder) =
    ispath(path) && startswith(joinpath(realpath(path), ""), joinpath(realpath(folder), ""))
