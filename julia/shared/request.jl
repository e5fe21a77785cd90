# Read the request that a job serves. It is a folder with one file for each setting, and it also receives the
# reply.
const folder = pop!(ENV, "SNOOPCOLLAPSE_REQUEST")

setting(name) = isfile(joinpath(folder, name)) ? read(joinpath(folder, name), String) : nothing

# Read a setting that is a list. This avoids `readlines`, which would have to be compiled first.
function listed(name)
    io, lines = open(joinpath(folder, name)), String[]
    while !eof(io)
        push!(lines, readline(io))
    end
    close(io)
    return lines
end

# These are the workload's own arguments. Each is in a file of its own.
if setting("arguments") !== nothing
    for file in listed("arguments")
        push!(ARGS, setting(file))
    end
end

# The workload may start in another folder than we do.
setting("working_folder") === nothing || cd(setting("working_folder"))

# After a script's one run, packages load again only in a copy of its working folder, and can destroy no file
# elsewhere. An `__init__` would otherwise empty the log that the run has just written.
if haskey(ENV, "SNOOPCOLLAPSE_WORKING_COPY")
    cd(ENV["SNOOPCOLLAPSE_WORKING_COPY"])
    include("landlock.jl")
    Base.invokelatest(() -> forbid_outside([tempdir(); mkpath(DEPOT_PATH[1]); DEPOT_PATH], DESTROYING))
end

# Tell the Python side which phase has begun.
announce(phase) = (io = open(joinpath(folder, "phases"), "a"); write(io, phase * "\n"); close(io))

load(name) = Core.eval(Main, Expr(:using, Expr(:., Symbol(name))))

# Have Julia interpret what it has not yet compiled of a module, but for its submodules. Code that runs once or
# twice takes far less time so. Unlike --compile=min, this does not reach the processes that a job starts.
interpret(mod, on = true) = ccall(:jl_set_module_compile, Cvoid, (Any, Cint), mod, on ? 3 : -1)

# Have Julia interpret Base. Call this only when no code of the user's is left to run or to time.
function interpret_base()
    for mod in Any[Base, Base.Broadcast, Base.Iterators, Base.Filesystem, Base.Sort, Base.Docs]
        interpret(mod)
    end
end

# Describe an error by its type, which may be saved. Its message can quote the user's data, and so can the name of
# a type of theirs.
function type_of_error(problem)
    (problem isa LoadError || problem isa InitError) && return type_of_error(problem.error)
    is_own = Base.moduleroot(parentmodule(typeof(problem))) === Main
    return is_own ? "It threw an error of its own." : "It threw " * String(nameof(typeof(problem))) * "."
end

# Run `action`; if it throws, leave Julia's reason for the Python side and end with no stack trace.
function attempt(action)
    try
        action()
    catch problem
        interpret_base()
        write(joinpath(folder, "message"), Base.invokelatest(sprint, showerror, problem))
        write(joinpath(folder, "failure"), type_of_error(problem))
        exit(1)
    end
end
