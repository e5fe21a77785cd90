# Run two methods on some values. That is done only where Julia has proved them free of side effects.

"Return small values and edge cases of a type that holds no references. The list is empty if none can be made."
function sample_values(@nospecialize(type), depth::Int = 0)::Vector{Any}
    Base.isType(type) && return Any[type_parameter(type)]
    (type isa DataType && isbitstype(type) && depth < 4 && !subtype(type, Ptr)) || return Any[]
    isdefined(type, :instance) && return Any[type.instance]
    type === Bool && return Any[false, true]
    type === Char && return Any['a', 'é']
    type === Float64 && return Any[0.0, 1.0, -2.5, 7.0, -0.0, Inf, NaN]
    type === Float32 && return Any[0.0f0, 1.0f0, -2.5f0, 7.0f0, -0.0f0, Inf32, NaN32]
    if isprimitivetype(type)
        size = Core.sizeof(type)
        (subtype(type, Integer) && size <= 16) || return Any[]
        highest = Int128(1) << (8 * size - 1)
        return Any[
            ccall(:jl_new_bits, Any, (Any, Ref{Int128}), type, bits) for
            bits in Int128[0, 1, 2, 7, -1, highest - 1, highest]
        ]
    end
    # Only the constructor knows which fields go together, so all but one must be singletons.
    varying = Int[i for i in 1:fieldcount(type) if !isdefined(fieldtype(type, i), :instance)]
    length(varying) == 1 || return Any[]
    inner, made = sample_values(fieldtype(type, varying[1]), depth + 1), Any[]
    for n in 1:length(inner)
        fields = Any[nothing for _ in 1:fieldcount(type)]
        for i in 1:length(fields)
            fields[i] = i == varying[1] ? inner[n] : getfield(fieldtype(type, i), :instance)
        end
        push!(made, ccall(:jl_new_structv, Any, (Any, Ptr{Any}, UInt32), type, fields, length(fields)))
    end
    return made
end

"Return values of a type of number that holds references, made by its own `convert`."
function converted_values(judge::Judge, @nospecialize(type))::Vector{Any}
    call = Core.apply_type(Tuple, typeof(convert), Core.apply_type(Type, type), Float64)
    method = subtype(type, Number) ? invoked_method(call, judge.world) : nothing
    code = method === nothing ? nothing : compile(judge.interpreter, method, call, judge.world)
    (code === nothing || !code.harmless) && return Any[]
    made = Pair{Bool,Any}[outcome(method, Any[convert, type, value]) for value in sample_values(Float64)]
    return Any[result.second for result in made if result.first]
end

"Return what `method` gives for the function and the arguments in `values`, or the type of what it throws."
function outcome(method::Method, values::Vector{Any})
    items = parameters(method.sig)
    types =
        Base.rewrap_unionall(Core.apply_type(Tuple, Any[items[i] for i in 2:length(items)]...), method.sig)
    try
        return Pair{Bool,Any}(true, Base.invokelatest(Core.invoke, values[1], types, values[2:end]...))
    catch problem
        problem isa InterruptException && rethrow()
        return Pair{Bool,Any}(false, typeof(problem))
    end
end

"""
Return whether a value may be shown. A method can return a constant that was read from a preference, or from a
script's input.
"""
function may_show(filter::DataFilter, @nospecialize(value))
    value isa String && return is_in_sources(filter, value)
    value isa Tuple && return all(i -> may_show(filter, getfield(value, i)), 1:nfields(value))
    value isa Float64 && filter.own_code !== nothing && is_in_own_code(filter, string(value)) && return true
    return (value isa Symbol || isbitstype(typeof(value))) && !is_data(filter, value, filter.only_loads)
end

function value_text(@nospecialize(value))
    value isa Type && return type_text(value)
    filter = FILTER[]
    filter === nothing || may_show(filter, value) || return "a " * type_text(typeof(value))
    try
        return first(Base.invokelatest(repr, value)::String, 60)
    catch
        return "a " * type_text(typeof(value))
    end
end

outcome_text(result::Pair{Bool,Any}) = (result.first ? "return " : "throw ") * value_text(result.second)

"""
Return on how many sets of values two methods agree for a concrete call, or a sentence about the first on which
they do not.
"""
function compare_values(judge::Judge, method::Method, other::Method, @nospecialize(call))::Union{Int,String}
    items = parameters(call)::Core.SimpleVector
    lists = Vector{Any}[sample_values(items[i]) for i in 1:length(items)]
    for i in 1:length(lists)
        isempty(lists[i]) && (lists[i] = converted_values(judge, items[i]))
    end
    total = min(prod(length, lists), 343)
    for number in 0:(total - 1)
        values = Any[]
        for list in lists
            push!(values, list[number % length(list) + 1])
            number ÷= length(list)
        end
        old, new = outcome(method, values), outcome(other, values)
        old.first == new.first && (old.second === new.second || is_nan(old.second) && is_nan(new.second)) &&
            continue
        arguments = join(String[value_text(values[i]) for i in 2:length(values)], ", ")
        return shown_name(method.name, method) * "(" * arguments * ") would " * outcome_text(new) * ", and not " *
               outcome_text(old) * "."
    end
    return total
end

is_nan(@nospecialize(value)) = value isa Float64 ? isnan(value) : value isa Float32 && isnan(value)
