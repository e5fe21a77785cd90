# Type piracy as Aqua.jl defines it: a package owns neither the function nor any argument type.
# An extension counts as its parent package.

"Whether every value that `x` stands for involves something that `package` owns."
function owns(packages::Packages, package::Int, @nospecialize(x))::Bool
    x isa Symbol && return true  # `Val{:Name}` is taken to be its user's own
    x isa TypeVar && return owns(packages, package, x.ub)
    x isa UnionAll && return owns(packages, package, x.body) || owns(packages, package, x.var)
    x isa Union && return owns(packages, package, x.a) && owns(packages, package, x.b)
    x isa Core.TypeofVararg && return isdefined(x, :T) && owns(packages, package, x.T)
    Base.isType(x) && return owns(packages, package, type_parameter(x))
    x isa DataType || return package_of(packages, typeof(x).name.module) == package
    package_of(packages, x.name.module) == package && return true
    for i in 1:length(x.parameters)
        owns(packages, package, x.parameters[i]) && return true
    end
    return false
end

function is_piracy(packages::Packages, method::Method)
    package = package_of(packages, method.module)
    items = parameters(method.sig)
    (packages.list[package].kind == "base" || isempty(items)) && return false
    first = items[1] === typeof(Core.kwcall) && length(items) >= 3 ? 3 : 1
    callee = items[first]
    Base.isType(callee) && (callee = type_parameter(callee))
    # Constructing a union is the package's own business if one member is.
    for member in Base.uniontypes(callee)
        owns(packages, package, member) && return false
    end
    for i in (first + 1):length(items)
        owns(packages, package, items[i]) && return false
    end
    return true
end
