# Find why no package image had a call that was compiled for the first time.

"Add the parts in which two types differ to `found`, pair by pair, within the wrappers that they share."
function differing_parts!(found::Vector{Pair{String,String}}, @nospecialize(old), @nospecialize(new))
    old === new && return found
    if old isa DataType && new isa DataType && old.name === new.name &&
       length(old.parameters) == length(new.parameters)
        for i in 1:length(old.parameters)
            old.parameters[i] === new.parameters[i] ||
                differing_parts!(found, shown_parameter(old.parameters[i], old), shown_parameter(new.parameters[i], new))
        end
    else
        pair = type_text(old) => type_text(new)
        pair in found || push!(found, pair)
    end
    return found
end

function is_precompiled_by_package(packages::Packages, instance::MethodInstance)
    return any(code -> has_code(code) && image_owner(packages, code) !== nothing, cached_code(instance))
end

"Say why `instance` had to be compiled, or return `nothing` if that does not show. `source` is the user's code."
function why_uncached(packages::Packages, instance::MethodInstance, dispatched::Bool, source::String)
    method = instance.def::Method
    packages.list[package_of(packages, method.module)].kind == "package" || return nothing
    nearest, general = nothing, false
    for other in specializations_of(method)
        (other !== instance && is_precompiled_by_package(packages, other)) || continue
        subtype(instance.specTypes, other.specTypes) && (general = true; continue)
        parts = differing_parts!(Pair{String,String}[], other.specTypes, instance.specTypes)
        Base.isdispatchtuple(other.specTypes) && (nearest === nothing || length(parts) < length(nearest)) &&
            (nearest = parts)
    end
    general && return "reached by run-time dispatch, and precompiled only for abstract arguments"
    nearest !== nothing && 0 < length(nearest) <= 2 &&
        return "precompiled for " * join(String[part.first for part in nearest], " and ") * ", called with " *
               join(String[part.second for part in nearest], " and ")
    # The user's own top-level calls are dispatched at run time too, which explains nothing.
    return dispatched && !occursin(first(split(lstrip(String(method.name), '#'), '#')), source) ?
           "reached only by run-time dispatch" : nothing
end
