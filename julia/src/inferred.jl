# Unoptimized, inferred code: the types and the source line of each statement.

struct Inferred
    instance::MethodInstance
    method::Method
    source::Core.CodeInfo
    reached::IdDict{Any,Any}  # from 1.12 on: by callee instance or signature, the statements that call it
end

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

"How many methods inference followed a call into, where it says."
function methods_met(code::Inferred, statement::Int, @nospecialize(signature))
    met, own = Method[], family(signature)
    for (edge, statements) in code.reached
        edge isa MethodInstance && statement in statements::Vector{Int} && family(edge.specTypes) === own &&
            !among(edge.def::Method, met) && push!(met, edge.def::Method)
    end
    return length(met)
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

"What inference knows of a statement's argument: a type, or a refinement such as a constant."
function knowledge(code::Inferred, @nospecialize(value))
    value isa Core.SSAValue && return (code.source.ssavaluetypes::Vector{Any})[value.id]
    slot = slot_number(value)
    slot > 0 && return isdefined(value, :typ) ? getfield(value, :typ) : (code.source.slottypes::Vector{Any})[slot]
    value isa QuoteNode && return Core.Const(value.value)
    if value isa GlobalRef
        isdefined(value.mod, value.name) && isconst(value.mod, value.name) &&
            return Core.Const(getglobal(value.mod, value.name))
        declared = Core.get_binding_type(value.mod, value.name)
        return declared === nothing ? Any : declared
    elseif value isa Expr
        value.head === :static_parameter || return Any
        parameter = code.instance.sparam_vals[value.args[1]::Int]
        return parameter isa TypeVar ? UnionAll(parameter, Type{parameter}) : Core.Const(parameter)
    end
    return Core.Const(value)
end

function type_of(code::Inferred, @nospecialize(value))
    known = knowledge(code, value)
    known isa Core.Const && return Core.Typeof(known.val)
    type = known isa Type ? known : call_compiler(:widenconst, Any[known])
    return type isa Type && !Base.has_free_typevars(type) ? type : Any
end

"The value of an argument that inference found constant, or `nothing`."
function constant(code::Inferred, @nospecialize(value))
    known = knowledge(code, value)
    return known isa Core.Const ? known.val : nothing
end

"A statement without its assignment."
right_side(@nospecialize(statement)) = statement isa Expr && statement.head === :(=) ? statement.args[2] : statement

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

"A call: the type of the function and of each argument, and the values that they come from."
struct InferredCall
    statement::Int
    types::Vector{Any}
    values::Vector{Any}
    InferredCall(statement::Int, types::Vector{Any}, values::Vector{Any}) = new(statement, types, values)
end

plain_call(code::Inferred, i::Int, values::Vector{Any}) = InferredCall(i, Any[type_of(code, values[j]) for j in 1:length(values)], values)

"The call that statement `i` makes, with splats and `invoke` undone, or `nothing`."
function call_at(code::Inferred, i::Int)
    expression = right_side(code.source.code[i])
    (expression isa Expr && expression.head === :call) || return nothing
    values = (expression::Expr).args
    callee = constant(code, values[1])
    callee === Core.invoke && length(values) >= 3 && return plain_call(code, i, pushfirst!(values[4:end], values[2]))
    (callee === Core._apply_iterate && length(values) >= 3) ||
        return plain_call(code, i, values)
    call = InferredCall(i, Any[type_of(code, values[3])], Any[values[3]])
    for splatted in values[4:end]
        type = type_of(code, splatted)
        fixed = type isa DataType && type.name === Tuple.name && !Base.isvatuple(type)
        items = fixed ? (type::DataType).parameters : Core.svec(Vararg{Any})
        for j in 1:length(items)
            push!(call.types, items[j])
            push!(call.values, splatted)
        end
        fixed || break
    end
    return call
end

"Whether a value of this type could be of more than one type at run time."
is_abstract(@nospecialize(type)) =
    type !== Union{} && (type isa Core.TypeofVararg || !Base.isdispatchtuple(Core.apply_type(Tuple, type)))

"The name of the function that a call is written with, or an empty one."
function called_name(call::InferredCall)
    callee = call.types[1] === typeof(Core.kwcall) && length(call.types) >= 3 ? call.types[3] : call.types[1]
    callee = Base.unwrap_unionall(callee)
    if Base.isType(callee)
        built = Base.unwrap_unionall(type_parameter(callee))
        return built isa DataType ? String(built.name.name) : ""
    end
    return callee isa DataType && function_name(callee) !== nothing ? String(callee.name.name)[2:end] : ""
end
