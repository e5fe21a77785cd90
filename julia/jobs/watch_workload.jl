# Load the package `name` from its source, and write what its precompile workload uses and leaves behind.
# The two macros here stand in for PrecompileTools'. Like precompiling, this runs the workload before any
# `__init__`.
module SnoopCollapseLeftovers

include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/file_access.jl")
include("../templates/main.jl")
for file in ("internals/method_tables", "internals/runtime_text", "packages/modules", "judge/state")
    include("../src/$file.jl")
end

macro setup_workload(code)
    return esc(code)
end

macro compile_workload(code)
    return :(watch(() -> $(esc(code)), $__module__))
end

const STARTED_IN, CHANGED = Ref(""), String[]
const PRINTED = joinpath(folder, "printed")

"`home` is the module in which the workload runs: one of its own, or the package itself."
function watch(workload, home::Module)
    root = Base.moduleroot(home)
    own = home === root ? nothing : home
    captured = captured_values(root)
    before = state_of(root, own, captured)
    STARTED_IN[] = pwd()
    printed = open(PRINTED, "w")
    forbid_writes_outside([tempdir(), folder, "/dev"])
    IS_WATCHING[] = true
    try
        redirect_stdout(workload, printed)
    finally
        IS_WATCHING[] = false
        close(printed)
        after = Base.invokelatest(state_of, root, own, captured)
        append!(
            CHANGED,
            name for name in union(keys(before), keys(after)) if
            get(before, name, nothing) != get(after, name, nothing)
        )
    end
end

function foreign_methods(own::String)
    found = String[]
    each_method() do method
        method isa Method && startswith(join(fullname(method.module), '.') * ".", own * ".") &&
            !occursin(own, runtime_text(method.sig)) &&
            push!(found, "a method of " * String(method.name))
    end
    return sort!(unique!(found))
end

"`own` is the workload's module, if it has one and ran to its end."
function report(error, own::Union{Nothing,Module})
    reply((;
        error, started_in = exact(STARTED_IN[]),
        accesses = [(kind, exact(path)) for (kind, path) in unique(ACCESSES)],
        prints = filesize(PRINTED) > 0, changed = sort!(CHANGED),
        kept = own === nothing ? String[] : values_kept(own),
        methods = own === nothing ? String[] : foreign_methods(join(fullname(own), '.')),
        has_main = own !== nothing && has_main(own)))
end

"The workload's file calls this at its end, so no `__init__` runs."
function finish(root::Module)
    name = Symbol(setting("own_module"))
    Base.invokelatest(() -> report(nothing, isdefined(root, name) ? getglobal(root, name) : nothing))
    exit()
end

cd(mkdir(joinpath(folder, "empty")))
STARTED_IN[] = pwd()
watch_files()
try
    Base.require(Main, Symbol(setting("name")))
catch problem
    Base.invokelatest(() -> report(sprint(showerror, problem), nothing))
end

end
