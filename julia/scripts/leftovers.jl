# Load the package `name` from its source, and write what the workload in its submodule `module` leaves behind.
# The two macros here stand in for PrecompileTools'. Like precompiling, this runs the workload before any `__init__`.
module SnoopCollapseLeftovers

include(joinpath(@__DIR__, "request.jl"))
include(joinpath(@__DIR__, "..", "templates", "main.jl"))
for file in ("internals/method_tables", "internals/runtime_text", "judge/state")
    include(joinpath(@__DIR__, "..", "src", file * ".jl"))
end

macro compile_workload(code)
    return esc(code)
end

macro setup_workload(code)
    return :(watch(() -> $(esc(code)), $__module__))
end

function watch(workload, own::Module)
    root = Base.moduleroot(own)
    captured = captured_values(root)
    before = state_of(root, own, captured)
    workload()
    after = Base.invokelatest(state_of, root, own, captured)
    changed = sort!(String[name for name in union(keys(before), keys(after)) if get(before, name, nothing) != get(after, name, nothing)])
    write(joinpath(folder, "changed"), join(changed, '\n'))
end

function foreign_methods(own::String)
    found = String[]
    each_method() do method
        method isa Method && startswith(join(fullname(method.module), '.') * ".", own * ".") && !occursin(own, runtime_text(method.sig)) &&
            push!(found, "a method of " * String(method.name))
    end
    return sort!(unique!(found))
end

attempt() do
    own = Base.invokelatest(getglobal, Base.require(Main, Symbol(setting("name"))), Symbol(setting("module")))
    write(joinpath(folder, "kept"), join(Base.invokelatest(values_kept, own), '\n'))
    write(joinpath(folder, "methods"), join(Base.invokelatest(foreign_methods, setting("name") * "." * setting("module")), '\n'))
    has_main(own) && touch(joinpath(folder, "has_main"))
end

end
