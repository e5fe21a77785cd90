# Load the package `name` from its source, and write what its precompile workload uses and leaves behind.
# The two macros here stand in for PrecompileTools'. Like precompiling, this runs the workload before any
# `__init__`.
module SnoopCollapseLeftovers

include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/file_access.jl")
include("../shared/landlock.jl")
include("../templates/main.jl")
for file in ("internals/method_tables", "internals/type_parameter", "packages/modules", "judge/state")
    include("../src/$file.jl")
end

macro setup_workload(code)
    return esc(code)
end

macro compile_workload(code)
    return :(watch(() -> $(esc(code)), $__module__))
end

const STARTED_IN = Ref("")
const CHANGED, METHODS = String[], String[]
const PRINTED, DISPLAYED = joinpath(folder, "printed"), joinpath(folder, "displayed")

"""
The variables that every machine has in `ENV`, or that our own processes need. The package's users have none of
the others.
"""
const USUAL_VARIABLES = r"^(PATH|HOME|USERPROFILE|SYSTEMROOT|TMPDIR|TMP|TEMP|(DY)?LD_LIBRARY_PATH|SNOOPCOLLAPSE_\w+|=.*)$"i

"The author's variables that the code asked for."
const ASKED_VARIABLES = String[]

function hide_variables()
    hidden, world = filter(name -> !occursin(USUAL_VARIABLES, name), collect(keys(ENV))), Base.get_world_counter()
    foreach(name -> delete!(ENV, name), hidden)
    @eval function Base.access_env(if_absent::Function, name::AbstractString)
        IS_WATCHING[] && name in $hidden && push!(ASKED_VARIABLES, name)
        return Base.invoke_in_world($world, Base.access_env, if_absent, name)
    end
end

function methods_of(root::Module)
    found = Base.IdSet{Method}()
    each_method(method -> method isa Method && is_within(method.module, root) && push!(found, method), root)
    return found
end

"Return whether a method belongs to a function, a closure or a type of the module `own`, and so to nobody else's."
function is_private(method::Method, own::Union{Nothing,Module})
    items = Base.unwrap_unionall(method.sig).parameters
    callee = Base.unwrap_unionall(items[items[1] === typeof(Core.kwcall) ? 3 : 1])
    Base.isType(callee) && (callee = first_parameter(callee))
    return own !== nothing && callee isa DataType && is_within(parentmodule(callee), own)
end

function first_parameter(type)
    inner = type_parameter(type)
    return Base.unwrap_unionall(inner isa TypeVar ? inner.ub : inner)
end

"""
Run a workload and note what it does. `home` is the module in which it runs: one of its own, or the package
itself.
"""
function watch(workload, home::Module)
    root = Base.moduleroot(home)
    own = home === root ? nothing : home
    captured = captured_values(root)
    before, methods = state_of(root, own, captured), methods_of(root)
    hooks = copy(Base.atexit_hooks)
    STARTED_IN[] = pwd()
    printed, displayed = open(PRINTED, "w"), open(DISPLAYED, "w")
    pushdisplay(TextDisplay(displayed))
    forbid_outside([tempdir(), folder, "/dev"], WRITING)
    IS_WATCHING[] = true
    try
        redirect_stdio(workload; stdout = printed, stderr = printed)
    finally
        IS_WATCHING[] = false
        foreach(close, (printed, displayed))
        after = Base.invokelatest(state_of, root, own, captured)
        for name in union(keys(before), keys(after))
            get(before, name, nothing) == get(after, name, nothing) || push!(CHANGED, name)
        end
        for method in symdiff(methods, Base.invokelatest(methods_of, root))
            is_private(method, own) || push!(METHODS, "a method of " * String(method.name))
        end
        # Julia's own hooks only tidy up. Any other would run as precompiling ends, where nothing watches or silences it.
        is_new(hook) = !any(old -> old === hook, hooks) && Base.moduleroot(parentmodule(typeof(hook))) !== Base
        any(is_new, Base.atexit_hooks) && push!(ACCESSES, ("hook", ""))
    end
end

"List the workload's own types that `subtypes` would show among those of another module's type."
function subtypes_in(own::Module)
    found = String[]
    for (mod, name) in globals_in(own)
        type = Base.unwrap_unionall(getglobal(mod, name))
        (type isa DataType && parentmodule(type) === mod && Base.isidentifier(name)) || continue
        above = supertype(type)
        above === Any || is_within(parentmodule(above), own) || push!(found, "$name <: $(nameof(above))")
    end
    return sort!(found)
end

"Write the reply. `own` is the workload's module, if it has one and ran to its end."
function report(problem, own::Union{Nothing,Module})
    reply((;
        error = problem === nothing ? nothing : type_of_error(problem),
        message = problem === nothing ? "" : sprint(showerror, problem),
        started_in = exact(STARTED_IN[]),
        accesses = [(kind, exact(path)) for (kind, path) in unique(ACCESSES)],
        variables = unique(ASKED_VARIABLES),
        prints = filesize(PRINTED) > 0, displays = filesize(DISPLAYED) > 0, changed = sort!(CHANGED),
        kept = own === nothing ? String[] : values_kept(own),
        methods = sort!(unique(METHODS)),
        types = own === nothing ? String[] : subtypes_in(own),
        has_main = own !== nothing && has_main(own)))
end

"Write the reply and exit. The workload's file calls this at its end, so that no `__init__` runs."
function finish(root::Module)
    name = Symbol(setting("own_module"))
    Base.invokelatest(() -> report(nothing, isdefined(root, name) ? getglobal(root, name) : nothing))
    exit()
end

cd(mkdir(joinpath(folder, "empty")))
STARTED_IN[] = pwd()
hide_variables()
watch_files()
try
    Base.require(Main, Symbol(setting("name")))
catch problem
    Base.invokelatest(() -> report(problem, nothing))
end

end
