# Type piracy as Aqua.jl defines it: a package owns neither the function nor any argument type.
# An extension counts as its parent package.

"What counts as owned: all of a package's types and functions, or one of them."
struct Claim
    packages::Packages
    owner::Union{Int,Core.TypeName}
    met::Vector{Core.TypeName}
end

function covers(claim::Claim, name::Core.TypeName)
    any(other -> other === name, claim.met) || push!(claim.met, name)
    return claim.owner === name || claim.owner === package_of(claim.packages, name.module)
end

"Whether every value that `x` stands for involves something that is claimed."
function owns(claim::Claim, @nospecialize(x))::Bool
    x isa Symbol && return true  # `Val{:Name}` is taken to be its user's own
    x isa TypeVar && return owns(claim, x.ub)
    x isa UnionAll && return owns(claim, x.body) || owns(claim, x.var)
    x isa Union && return owns(claim, x.a) & owns(claim, x.b)
    x isa Core.TypeofVararg && return isdefined(x, :T) && owns(claim, x.T)
    Base.isType(x) && return owns(claim, type_parameter(x))
    x isa DataType || return owns(claim, typeof(x))  # a value, as in `Val{(Mine(),)}`
    covers(claim, x.name) && return true
    for i in 1:length(x.parameters)
        owns(claim, x.parameters[i]) && return true
    end
    return false
end

owns(packages::Packages, package::Int, @nospecialize(x)) = owns(Claim(packages, package, Core.TypeName[]), x)

function is_entitled(claim::Claim, method::Method)
    items = parameters(method.sig)
    first = items[1] === typeof(Core.kwcall) && length(items) >= 3 ? 3 : 1
    callee = items[first]
    Base.isType(callee) && (callee = type_parameter(callee))
    # Constructing a union is the package's own business if one member is.
    for member in Base.uniontypes(callee)
        owns(claim, member) && return true
    end
    for i in (first + 1):length(items)
        owns(claim, items[i]) && return true
    end
    return false
end

"""
If `method` is piracy, the packages, and their types and functions as `Package.Name`, any one of which
would entitle it if it were the package's own. Otherwise `nothing`.
"""
function rightful_owners(packages::Packages, method::Method)
    package, met = package_of(packages, method.module), Core.TypeName[]
    (
        packages.list[package].kind == "base" || isempty(parameters(method.sig)) ||
        is_entitled(Claim(packages, package, met), method)
    ) && return nothing
    owners = String[]
    for name in met
        other = package_of(packages, name.module)
        label, whose = shown_name(name.name, name), packages.list[other].name
        is_entitled(Claim(packages, other, Core.TypeName[]), method) && push!(owners, whose)
        is_entitled(Claim(packages, name, Core.TypeName[]), method) &&
            push!(owners, whose * "." * (startswith(label, '#') ? label[2:end] : label))
    end
    return unique!(identity, owners)
end
