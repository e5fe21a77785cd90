# A job's reply. snoopcollapse/recording/protocol/jobs.py has the type of each.
include(joinpath(@__DIR__, "..", "src", "capture", "json.jl"))

"Text that is JSON already."
struct Json
    text::String
end

json(value::Json) = value.text
json(value::Union{AbstractString,Symbol}) = json(String(value))
json(value::Real) = string(value)
json(values::Union{Tuple,AbstractVector}) = json_array(String[json(value) for value in values])
json(fields::Union{NamedTuple,Dict{String,Any}}) =
    json_object(Pair{String,String}[String(name) => json(value) for (name, value) in pairs(fields)])

function reply(value)
    interpret_base()
    return write(joinpath(folder, "reply"), json(value))
end
