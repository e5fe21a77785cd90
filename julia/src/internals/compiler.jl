# Running Julia's compiler, and reading the lines and variables of the code that it infers.

"""
An interpreter for each world: it remembers its method lookups, and one that meets a flood is slow.
Callees are compiled on the way. Leaving out inlining saves time and memory there, but leaves slow
code in Julia's cache. So it is for a process that is about to end, or for a Julia that says what it
has `compiled`, which is then withdrawn.
"""
struct Interpreters
    by_world::Dict{UInt,Any}
    inlining::Bool
    compiled::Vector{CodeInstance}
end

const LISTS_COMPILED = hasfield(Core.Compiler.NativeInterpreter, :codegen)

Interpreters(disposable::Bool) = Interpreters(Dict{UInt,Any}(), !(disposable || LISTS_COMPILED), CodeInstance[])

function withdraw!(interpreters::Interpreters)
    isempty(interpreters.compiled) && return nothing
    for code in interpreters.compiled
        code.max_world == typemax(UInt) && ccall(:jl_invalidate_code_instance, Cvoid, (Any, UInt), code, Base.get_world_counter())
    end
    return next_world()
end

module Scratch end

next_world() = (Core.eval(Scratch, :($(gensym())() = nothing)); Base.get_world_counter())

function interpreter!(interpreters::Interpreters, world::UInt)
    get!(interpreters.by_world, world) do
        Core.Compiler.NativeInterpreter(world; opt_params = Core.Compiler.OptimizationParams(; interpreters.inlining))
    end
end

function infer(interpreters::Interpreters, instance::MethodInstance, world::UInt)
    method, reached = instance.def, IdDict{Any,Any}()
    source = method isa Method ? infer_source!(reached, interpreters, instance, method, world) : nothing
    return source isa Core.CodeInfo && source.slottypes !== nothing ? Inferred(instance, method, source, reached) : nothing
end

"Call the compiler in its own world, where the packages that were loaded have not invalidated it."
function call_compiler(name::Symbol, arguments::Vector{Any})
    call = pushfirst!(arguments, getglobal(Core.Compiler, name))
    return ccall(:jl_call_in_typeinf_world, Any, (Ptr{Any}, Cint), call, length(call))
end

function infer_source!(reached::IdDict{Any,Any}, interpreters::Interpreters, instance::MethodInstance, method::Method, world::UInt)
    interpreter = interpreter!(interpreters, world)
    for field in (:cache, :inf_cache)  # results of constant propagation, which are searched linearly
        results = isdefined(interpreter, field) ? getfield(interpreter, field) : nothing
        results isa Vector{Core.Compiler.InferenceResult} && empty!(results)
    end
    @static if HAS_EDGES
        frame = call_compiler(:typeinf_frame, Any[interpreter, instance, false])
        if LISTS_COMPILED
            compiled = getfield(interpreter, :codegen)::IdDict{CodeInstance,Core.CodeInfo}
            foreach(code -> push!(interpreters.compiled, code), keys(compiled))
            empty!(compiled)
        end
        frame isa Core.Compiler.InferenceState || return nothing
        for i in 1:length(frame.stmt_info)
            frame.stmt_info[i] isa Core.Compiler.NoCallInfo && continue
            edges = Any[]
            call_compiler(:add_edges!, Any[edges, frame.stmt_info[i]])
            for j in 1:length(edges)
                edge = as_instance(edges[j])
                edge isa MethodInstance || edge isa Type || continue
                haskey(reached, edge) || (reached[edge] = Int[])
                push!(reached[edge]::Vector{Int}, i)
            end
        end
        return frame.src
    else
        return getfield(call_compiler(:typeinf_code, Any[interpreter, method, instance.specTypes, instance.sparam_vals, false]), 1)
    end
end

"The number of the local variable that `value` is, or 0."
function slot_number(@nospecialize(value))
    value isa Core.SlotNumber && return value.id
    value isa Core.Argument && return value.n
    return nameof(typeof(value)) === :TypedSlot ? getfield(value, :id)::Int : 0
end

"The file and line of statement `i` in the method's own text (a macro's call, not its body). A generator has only its body's."
function location(code::Inferred, i::Int)
    source = code.source
    @static if hasfield(Core.CodeInfo, :debuginfo)
        frames = Base.invokelatest(Base.IRShow.buildLineInfoNode, source.debuginfo, code.instance, i)::Vector{Base.IRShow.LineInfoNode}
        outermost = findfirst(frame -> frame.line > 0, frames)
        outermost === nothing && return nothing
        frame = frames[outermost]
    else
        source.codelocs[i] > 0 || return nothing
        table = Any[frame for frame in source.linetable::Union{Vector{Any},Vector{Core.LineInfoNode}}]
        frame = table[source.codelocs[i]]::Core.LineInfoNode
        while frame.inlined_at > 0 && (table[frame.inlined_at]::Core.LineInfoNode).line > 0
            frame = table[frame.inlined_at]::Core.LineInfoNode
        end
    end
    return frame.line > 0 ? (frame.file::Symbol, Int(frame.line)) : nothing
end
