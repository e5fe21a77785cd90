# Load the package `name` from its source, and write what its precompile workload uses and leaves behind.
# The two macros here stand in for PrecompileTools'. Like precompiling, this runs the workload before any `__init__`.
module SnoopCollapseLeftovers

include(joinpath(@__DIR__, "request.jl"))
include(joinpath(@__DIR__, "file_access.jl"))
include(joinpath(@__DIR__, "..", "templates", "main.jl"))
for file in ("internals/method_tables", "internals/runtime_text", "packages/modules", "judge/state")
    include(joinpath(@__DIR__, "..", "src", file * ".jl"))
end

macro setup_workload(code)
    return esc(code)
end

macro compile_workload(code)
    return :(watch(() -> $(esc(code)), $__module__))
end

answer(name, items) = write(joinpath(folder, name), join(item * "\0" for item in items))

"`home` is the module in which the workload runs: one of its own, or the package itself."
function watch(workload, home::Module)
    root = Base.moduleroot(home)
    own = home === root ? nothing : home
    captured = captured_values(root)
    before = state_of(root, own, captured)
    answer("started_in", [pwd()])
    printed = open(joinpath(folder, "printed"), "w")
    forbid_writes_outside([tempdir(), folder, "/dev"])
    IS_WATCHING[] = true
    try
        redirect_stdout(workload, printed)
    finally
        IS_WATCHING[] = false
        close(printed)
        answer("accesses", [kind * " " * path for (kind, path) in unique(ACCESSES)])
        after = Base.invokelatest(state_of, root, own, captured)
        answer("changed", sort!([name for name in union(keys(before), keys(after)) if get(before, name, nothing) != get(after, name, nothing)]))
    end
end

function foreign_methods(own::String)
    found = String[]
    each_method() do method
        method isa Method && startswith(join(fullname(method.module), '.') * ".", own * ".") && !occursin(own, runtime_text(method.sig)) &&
            push!(found, "a method of " * String(method.name))
    end
    return sort!(unique!(found))
end

"The workload's file calls this at its end, so no `__init__` runs."
function finish(root::Module)
    name = Symbol(setting("module"))
    if Base.invokelatest(isdefined, root, name)
        own = Base.invokelatest(getglobal, root, name)
        answer("kept", Base.invokelatest(values_kept, own))
        answer("methods", Base.invokelatest(foreign_methods, join(fullname(own), '.')))
        has_main(own) && touch(joinpath(folder, "has_main"))
    end
    touch(joinpath(folder, "finished"))
    exit()
end

cd(mkdir(joinpath(folder, "empty")))
watch_files()
attempt(() -> Base.require(Main, Symbol(setting("name"))))

end
