# Write a job's reply. snoopcollapse/recording/protocol/jobs.py has the type of each.
include("../src/capture/json.jl")

"Text that is JSON already."
struct Json
    text::String
end

json(value::Json) = value.text
json(value::Union{AbstractString,Symbol}) = json(String(value))
json(value::Real) = string(value)

function json(values::Union{Tuple,AbstractVector})
    items = String[]
    for value in values
        push!(items, json(value))
    end
    return json_array(items)
end

function json(fields::Union{NamedTuple,Dict{String,Any}})
    rows = Pair{String,String}[]
    for name in keys(fields)
        push!(rows, Pair{String,String}(String(name), json(fields[name])))
    end
    return json_object(rows)
end

function reply(value)
    interpret_base()
    return write(joinpath(folder, "reply"), json(value))
end
