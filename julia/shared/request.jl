# The request that a job serves: a folder with one file for each setting, which also receives the reply.
const folder = pop!(ENV, "SNOOPCOLLAPSE_REQUEST")

setting(name) = isfile(joinpath(folder, name)) ? read(joinpath(folder, name), String) : nothing

# `readlines` would have to be compiled first.
function listed(name)
    io, lines = open(joinpath(folder, name)), String[]
    while !eof(io)
        push!(lines, readline(io))
    end
    close(io)
    return lines
end

# The workload's own arguments, each with a NUL after it.
setting("arguments") === nothing || append!(ARGS, split(setting("arguments"), '\0')[1:(end - 1)])

# Where the workload starts, if that is not where we do.
setting("working_folder") === nothing || cd(setting("working_folder"))

# Tell the Python side which phase has begun.
announce(phase) = (io = open(joinpath(folder, "phases"), "a"); write(io, phase * "\n"); close(io))

load(name) = Core.eval(Main, Expr(:using, Expr(:., Symbol(name))))

# Have Julia interpret what it has not yet compiled of a module, but for its submodules. Code that runs once or
# twice takes far less time so. Unlike --compile=min, this does not reach the processes that a job starts.
interpret(mod, on = true) = ccall(:jl_set_module_compile, Cvoid, (Any, Cint), mod, on ? 3 : -1)

# Only for when no code of the user's is left to run or to time.
function interpret_base()
    for mod in Any[Base, Base.Broadcast, Base.Iterators, Base.Filesystem, Base.Sort, Base.Docs]
        interpret(mod)
    end
end

# Run `action`; if it throws, leave Julia's reason for the Python side and end with no stack trace.
function attempt(action)
    try
        action()
    catch problem
        interpret_base()
        write(joinpath(folder, "failure"), Base.invokelatest(sprint, showerror, problem))
        exit(1)
    end
end
