# List a module's submodules and globals. jobs/watch_workload.jl includes this file alone.

is_within(inner::Module, mod::Module) =
    inner === mod || (parentmodule(inner) !== inner && is_within(parentmodule(inner), mod))

"Return the names of `mod` that have a value which may be read."
defined_names(mod::Module) =
    Symbol[name for name in names(mod; all = true) if isdefined(mod, name) && !Base.isdeprecated(mod, name)]

"Return `root`, and then its submodules at any depth."
function modules_in(root::Module)
    found = Module[root]
    for mod in found, name in defined_names(mod)
        value = getglobal(mod, name)
        value isa Module && value !== Base && value !== Core && parentmodule(value) === mod &&
            !any(other -> other === value, found) && push!(found, value)
    end
    return found
end
