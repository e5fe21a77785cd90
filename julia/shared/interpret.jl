# For a job that runs each piece of its code once or twice, which takes far less time than compiling it. Unlike
# --compile=min, this does not reach the processes that the job starts. No job that times code may use it.

# Have Julia interpret what it has not yet compiled of some modules. That leaves out their submodules.
function interpret(modules...)
    for mod in modules
        ccall(:jl_set_module_compile, Cvoid, (Any, Cint), mod, 3)
    end
end

interpret(Base, Base.Broadcast, Base.Iterators, Base.Filesystem, Base.Sort, Base.Docs)
