# Find type piracy as Aqua.jl defines it: a package owns neither the function nor any argument type. An extension
# counts as its parent package, and a package owns the types that it implements for another.

"What counts as owned: all of a package's types and functions, or one of them."
struct Claim
    packages::Packages
    owner::Union{Int,Core.TypeName}
    met::Vector{Core.TypeName}
end

function covers(claim::Claim, name::Core.TypeName)
    any(other -> other === name, claim.met) || push!(claim.met, name)
    owner, declarer = claim.owner, package_of(claim.packages, name.module)
    return owner === name || owner === declarer || owner isa Int && implements!(claim.packages, owner, declarer)
end

"""
A package implements another's types if it has more than this many times as many methods for them as that other
package.
"""
const MORE_METHODS = 4

"""
Return whether `declarer` only declares types that `package` implements, so that others can name them without
loading it.

That is so if `package` exports one of those types, and has nearly all of their methods of Base's functions.
"""
function implements!(packages::Packages, package::Int, declarer::Int)::Bool
    packages.list[package].kind == packages.list[declarer].kind == "package" || return false
    known = get(packages.implemented, (package, declarer), nothing)
    known === nothing || return known
    packages.implemented[(package, declarer)] = false  # counting the methods asks the same question again
    exports_a_type_of(packages, package, declarer) || return false
    ours, theirs = count_for_types!(packages, package, declarer), count_for_types!(packages, declarer, declarer)
    return packages.implemented[(package, declarer)] = ours > MORE_METHODS * theirs
end

"Count the methods of Base's functions that `package` has for the types of `declarer`."
function count_for_types!(packages::Packages, package::Int, declarer::Int)::Int
    found = 0
    for method in methods_of!(packages, package)
        callee = family(method.sig)
        found += callee isa Core.TypeName && package_of(packages, callee.module) == BASE &&
                 is_entitled(Claim(packages, declarer, Core.TypeName[]), method)::Bool
    end
    return found
end

function exports_a_type_of(packages::Packages, package::Int, declarer::Int)
    for (mod, number) in packages.by_module, name in (number == package ? names(mod) : Symbol[])
        (isdefined(mod, name) && !Base.isdeprecated(mod, name)) || continue
        type = Base.unwrap_unionall(getglobal(mod, name))
        type isa DataType && package_of(packages, type.name.module) == declarer && return true
    end
    return false
end

"Return whether every value that `x` stands for involves something that is claimed."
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
    # A package may add a constructor for a union if it owns one of the members.
    for member in Base.uniontypes(callee)
        owns(claim, member) && return true
    end
    for i in (first + 1):length(items)
        owns(claim, items[i]) && return true
    end
    return false
end

"""
Return `nothing` unless `method` is piracy. If it is, return the packages, types and functions in its signature.

Owning any one of them would entitle the package to the method. Types and functions are written as `Package.Name`.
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
