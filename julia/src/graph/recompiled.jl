# Invalidated code that is recompiled when the load ends, because a package's image brought a new copy.
# Code that Julia compiled again during the load does not count: the user has waited for that.

is_native(code::CodeInstance) = code.invoke != C_NULL

"""
The package whose image holds valid code for `instance` that does all that the invalidated code did, or
`nothing`.
"""
function healer(tables::Tables, instance::MethodInstance)
    lost = lost_code(tables, instance)
    lost === nothing && return nothing
    for code in cached_code(instance)
        code.max_world == typemax(UInt) && has_code(code) && (is_native(code) || !is_native(lost)) || continue
        package = image_owner(tables.packages, code)
        package === nothing || package == package_of(tables.packages, SnoopCollapse) || return package
    end
    return nothing
end

function healed_json(tables::Tables)
    rows = String[]
    for (instance, row) in tables.instances.index
        package = healer(tables, instance::MethodInstance)
        package === nothing || push!(rows, json(Int[row, package - 1]))
    end
    return json_array(sort!(rows))
end
