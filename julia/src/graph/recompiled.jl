# Find the invalidated code that is valid again when the load ends. Either a package's image brought a new copy,
# which costs nothing, or Julia compiled it again while the user waited.

is_native(code::CodeInstance) = code.invoke != C_NULL

"""
Return the package whose image has valid code for an invalidated `instance`, or `nothing`.

If the invalidated code was native code, the valid code has to be so too.
"""
function package_with_valid_copy(tables::Tables, instance::MethodInstance)
    invalid = invalidated_code(tables, instance)
    invalid === nothing && return nothing
    for code in cached_code(instance)
        code.max_world == typemax(UInt) && has_code(code) && (is_native(code) || !is_native(invalid)) || continue
        package = image_owner(tables.packages, code)
        package === nothing || package == package_of(tables.packages, SnoopCollapse) || return package
    end
    return nothing
end

function healed_json(tables::Tables)
    rows = String[]
    for (instance, row) in tables.instances.index
        package = package_with_valid_copy(tables, instance::MethodInstance)
        package === nothing || push!(rows, json(Int[row, package - 1]))
    end
    return json_array(sort!(rows))
end

"""
Return whether `code` takes the place of invalidated code. Code that is first compiled during the load, and then
invalidated, does not.
"""
function is_compiled_again(tables::Tables, code::CodeInstance)
    instance = instance_of(code)
    invalid = haskey(tables.instances.index, instance) ? invalidated_code(tables, instance) : nothing
    return invalid !== nothing && (invalid !== code || any(old -> old.max_world < code.min_world, cached_code(instance)))
end

"Return, for each of the `inferred`, the row of the invalidated instance that it is new code for, or -1."
function recompiled_rows(tables::Tables, inferred::Vector{Any})
    rows = fill(-1, length(inferred))
    for i in 1:length(inferred)
        code = inferred[i]
        code isa CodeInstance && is_compiled_again(tables, code) && (rows[i] = instance_row!(tables, instance_of(code)))
    end
    return rows
end

"Return as JSON the capture's `load_costs`: the seconds of each of the `inferred` that has one of the `rows`."
load_costs_json(rows::Vector{Int}, inferred::Vector{Any}) = json_array(String[
    json_array([json(rows[i]), json(seconds_spent(inferred[i]::CodeInstance))]) for i in 1:length(rows) if rows[i] >= 0
])
