# jobs/watch_workload.jl and census/shapes.jl include this file alone.

"Return the `T` of a `Type{T}`, which is not a `DataType` in every Julia."
type_parameter(@nospecialize(type)) =
    @static isdefined(Base, :type_parameter) ? Base.type_parameter(type) : (type::DataType).parameters[1]
