# Read global bindings, which Julia tracks from 1.12 on.

@static if isdefined(Core, :BindingPartition)
    is_binding(@nospecialize(x)) = x isa Core.Binding
    is_partition(@nospecialize(x)) = x isa Core.BindingPartition

    "Return whether the binding has had another meaning since Julia started loading packages."
    was_redefined(binding::Core.Binding) =
        isdefined(binding, :partitions) && binding.partitions.min_world > Base.get_require_world()

    function partitions_of(binding::Core.Binding)
        found = Core.BindingPartition[]
        next = isdefined(binding, :partitions) ? binding.partitions : nothing
        while next isa Core.BindingPartition
            push!(found, next)
            next = isdefined(next, :next) ? next.next : nothing
        end
        return found
    end

    "Map past partitions to their bindings. A partition does not name its binding, so this searches for it."
    function index_partitions!(index::IdDict{Any,Any})
        pending = Base.loaded_modules_array()
        seen = IdDict{Module,Nothing}(mod => nothing for mod in pending)
        while !isempty(pending)
            table = ccall(:jl_module_get_bindings, Ref{Core.SimpleVector}, (Any,), pop!(pending))
            for i in 1:length(table)
                binding = table[i]
                binding isa Core.Binding || continue
                for partition in partitions_of(binding)
                    partition.max_world == typemax(UInt) || (index[partition] = binding)
                    inner = isdefined(partition, :restriction) ? partition.restriction : nothing
                    inner isa Module && !haskey(seen, inner) && (seen[inner] = nothing; push!(pending, inner))
                end
            end
        end
        return index
    end

    "Return a hash of the globals that were redefined after the world `since`, and of when they were."
    function hash_of_redefinitions(since::UInt)
        result = UInt(0)
        for (partition, binding) in index_partitions!(IdDict{Any,Any}())
            world, name = (partition::Core.BindingPartition).max_world, (binding::Core.Binding).globalref
            world >= since && (result += hash(name.name, hash(nameof(name.mod), world)))
        end
        return result
    end

    "Return the redefined globals that a method's source names."
    function redefined_globals(method::Method)
        found = Any[]
        isdefined(method, :source) || return found
        pending = copy((Base.uncompressed_ir(method)::Core.CodeInfo).code)
        while !isempty(pending)
            item = pop!(pending)
            item isa Expr && append!(pending, item.args)
            item isa Core.ReturnNode && isdefined(item, :val) && push!(pending, item.val)
            item isa Core.GotoIfNot && push!(pending, item.cond)
            item isa GlobalRef || continue
            binding = convert(Core.Binding, item)
            was_redefined(binding) && !any(other -> other === binding, found) && push!(found, binding)
        end
        return found
    end
else
    is_binding(@nospecialize(x)) = false
    is_partition(@nospecialize(x)) = false
    hash_of_redefinitions(::UInt) = UInt(0)
    redefined_globals(::Method) = Any[]
end
