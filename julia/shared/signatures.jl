# Collect the signatures that this process has compiled, and that a package could precompile.
#
# --trace-compile names only the calls that entered the compiler. That leaves out what a top-level loop calls, and
# what a function of the workload's own calls, which no other process has. So all code that the workload made is
# added.
module Signatures
include("interpreted.jl")
include("../src/internals/method_tables.jl")

function note_native!(found, @nospecialize(instance))
    code = instance isa Core.MethodInstance && isdefined(instance, :cache) ? instance.cache : nothing
    while code !== nothing
        code.specptr != C_NULL && code.max_world == typemax(UInt) && push!(found, instance)
        code = isdefined(code, :next) ? code.next : nothing
    end
end

"Return the method instances that have valid machine code."
function native()
    found = Any[]
    each_method() do method
        instances = method.specializations
        for i in 1:(instances isa Core.SimpleVector ? length(instances) : 1)
            note_native!(found, instances isa Core.SimpleVector ? instances[i] : instances)
        end
    end
    return found
end

"Return the signatures of the instances that have got machine code since `before`."
function made_since(before)
    old = Base.IdSet{Any}(before)
    return Any[instance.specTypes for instance in native() if !(instance in old)]
end

end
