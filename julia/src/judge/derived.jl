# Find whether a fallback does a method's work with the package's other methods, as Base does for an interface.

"The search from the package's methods up to a fallback looks at no more than this many instances."
const MOST_CALLERS = 5000

"Return the package's methods of functions that are not its own, without the `gone` ones."
function interface_methods(packages::Packages, gone::Vector{Method})
    package = package_of(packages, gone[1].module)
    return filter(methods_of!(packages, package)) do method
        callee = family(method.sig)
        (!(callee isa Core.TypeName) || package_of(packages, callee.module) != package) && !among(method, gone)
    end
end

"""
Return the name of the function whose method in the package the `fallbacks` call most directly, or `nothing`.

The fallbacks have been inferred, so each of their callees has a backedge to them.
"""
function method_reached(packages::Packages, fallbacks::Vector{MethodInstance}, gone::Vector{Method})
    reached, from = MethodInstance[], IdDict{MethodInstance,Method}()
    for method in (isempty(fallbacks) ? Method[] : interface_methods(packages, gone)), instance in specializations_of(method)
        Base.isdispatchtuple(instance.specTypes) && (from[instance] = method; push!(reached, instance))
    end
    for callee in reached, caller in (length(from) < MOST_CALLERS ? backedges_of(callee) : MethodInstance[])
        any(fallback -> fallback === caller, fallbacks) && return shown_name(from[callee].name, from[callee])
        is_gone = caller.def isa Method && among(caller.def::Method, gone)
        is_gone || haskey(from, caller) || (from[caller] = from[callee]; push!(reached, caller))
    end
    return nothing
end

"""
Return the function from which the fallback derives the results of the `gone` methods, or `nothing`.

Only a fallback that returns a value of the same type counts, since what a method prints cannot be compared.
"""
function derived_through(judge::Judge, packages::Packages, gone::Vector{Method})
    fallbacks = MethodInstance[]
    for method in first(gone, CALLS_PER_METHOD)
        others = remaining(judge.index, method, gone)
        for call in example_calls!(examples_for!(judge, method), method.sig, method, vcat(others, gone), 1)
            other, boxed = dispatch_target(others, call), Ref{Any}(call)
            other isa Method || continue
            old, new = compile_call(judge, method, boxed), compile_call(judge, other, boxed)
            (old === nothing || new === nothing || old.result === Nothing || old.result === Union{}) && continue
            subtype(new.result, old.result) && push!(fallbacks, new.instance)
        end
    end
    return method_reached(packages, fallbacks, gone)
end
