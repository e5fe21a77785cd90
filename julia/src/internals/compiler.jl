# Run Julia's compiler, and read the lines and variables of the code that it infers.

"""
An interpreter for each world. Each remembers its method lookups, and a lookup that matches thousands of methods
is slow.

Callees are compiled on the way. Leaving out `inlining` saves time and memory there, but leaves slow code in
Julia's cache. So that is done only in a process that is about to end, or on a Julia that says what it has
`compiled`, which is then withdrawn.
"""
struct Interpreters
    by_world::Dict{UInt,Any}
    inlining::Bool
    compiled::Vector{CodeInstance}
end

const KEEPS_SOURCES = hasfield(Core.Compiler.NativeInterpreter, :codegen)
# A Julia with `ci_get_source` also lists code that was there before, and the user's code must not be withdrawn.
const LISTS_COMPILED = KEEPS_SOURCES && !isdefined(Core.Compiler, :ci_get_source)

Interpreters(disposable::Bool) =
    Interpreters(Dict{UInt,Any}(), !(disposable || LISTS_COMPILED), CodeInstance[])

function withdraw!(interpreters::Interpreters)
    isempty(interpreters.compiled) && return nothing
    for code in interpreters.compiled
        code.max_world == typemax(UInt) &&
            ccall(:jl_invalidate_code_instance, Cvoid, (Any, UInt), code, Base.get_world_counter())
    end
    return next_world()
end

module Scratch end

next_world() = (Core.eval(Scratch, :($(gensym())() = nothing)); Base.get_world_counter())

function interpreter!(interpreters::Interpreters, world::UInt)
    get!(interpreters.by_world, world) do
        Core.Compiler.NativeInterpreter(
            world;
            opt_params = Core.Compiler.OptimizationParams(; interpreters.inlining)
        )
    end
end

"Return interpreters for another thread, which know the method lookups that these do."
function with_same_lookups(interpreters::Interpreters)
    others = Interpreters(Dict{UInt,Any}(), interpreters.inlining, CodeInstance[])
    @static HAS_EDGES && for (world, interpreter) in interpreters.by_world
        answers = (interpreter!(others, world)::Core.Compiler.NativeInterpreter).method_table.cache
        for (question, answer) in (interpreter::Core.Compiler.NativeInterpreter).method_table.cache
            answers[question] = answer
        end
    end
    return others
end

function infer(interpreters::Interpreters, instance::MethodInstance, world::UInt)
    method, reached = instance.def, IdDict{Any,Any}()
    source = method isa Method ? infer_source!(reached, interpreters, instance, method, world) : nothing
    return source isa Core.CodeInfo && source.slottypes !== nothing ?
           Inferred(instance, method, source, reached) : nothing
end

"Call the compiler in its own world, where the packages that were loaded have not invalidated it."
function call_compiler(name::Symbol, arguments::Vector{Any})
    call = pushfirst!(arguments, getglobal(Core.Compiler, name))
    return ccall(:jl_call_in_typeinf_world, Any, (Ptr{Any}, Cint), call, length(call))
end

"""
Return how many `CodeInstance`s an interpreter has made since this was last asked, and have it forget them. They are
added to `list`, if there is one. Before Julia 1.12 there are none.
"""
function take_compiled!(@nospecialize(interpreter), list::Union{Nothing,Vector{CodeInstance}} = nothing)
    KEEPS_SOURCES || return 0
    compiled = getfield(interpreter, :codegen)::IdDict{CodeInstance,Core.CodeInfo}
    list === nothing || foreach(code -> push!(list, code), keys(compiled))
    count = length(compiled)
    empty!(compiled)
    return count
end

"Move the code that `interpreter` has compiled to the list of what may have to be withdrawn."
note_compiled!(interpreters::Interpreters, @nospecialize(interpreter)) =
    take_compiled!(interpreter, LISTS_COMPILED ? interpreters.compiled : nothing)

function infer_source!(
    reached::IdDict{Any,Any},
    interpreters::Interpreters,
    instance::MethodInstance,
    method::Method,
    world::UInt
)
    interpreter = interpreter!(interpreters, world)
    for field in (:cache, :inf_cache)  # results of constant propagation, which are searched linearly
        results = isdefined(interpreter, field) ? getfield(interpreter, field) : nothing
        results isa Vector{Core.Compiler.InferenceResult} && empty!(results)
    end
    @static if HAS_EDGES
        frame = call_compiler(:typeinf_frame, Any[interpreter, instance, false])
        note_compiled!(interpreters, interpreter)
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
        return getfield(
            call_compiler(
                :typeinf_code,
                Any[interpreter, method, instance.specTypes, instance.sparam_vals, false]
            ),
            1
        )
    end
end

"""
Infer an instance again after `change!` has edited the statements of its lowered code. The result is not cached.

For a generated function this returns `nothing`.
"""
function infer_changed(change!::F, interpreters::Interpreters, instance::MethodInstance, world::UInt) where {F}
    method = instance.def
    (method isa Method && !isdefined(method, :generator) && !isempty(lowered(method))) || return nothing
    source, interpreter = Base.uncompressed_ir(method)::Core.CodeInfo, interpreter!(interpreters, world)
    change!(source.code::Vector{Any})
    result = call_compiler(:InferenceResult, Any[instance])
    frame = call_compiler(:InferenceState, Any[result, source, :no, interpreter])
    call_compiler(:typeinf, Any[interpreter, frame])
    note_compiled!(interpreters, interpreter)
    inferred = getfield(frame, :src)::Core.CodeInfo
    return inferred.slottypes === nothing ? nothing : Inferred(instance, method, inferred, IdDict{Any,Any}())
end

"Return the instance of `method` for a call."
function instance_for(method::Method, @nospecialize(call))
    found = ccall(:jl_type_intersection_with_env, Any, (Any, Any), call, method.sig)::Core.SimpleVector
    return ccall(:jl_specializations_get_linfo, Ref{MethodInstance}, (Any, Any, Any), method, call, found[2])
end

"Return the number of the local variable that `value` is, or 0."
function slot_number(@nospecialize(value))
    value isa Core.SlotNumber && return value.id
    value isa Core.Argument && return value.n
    return nameof(typeof(value)) === :TypedSlot ? getfield(value, :id)::Int : 0
end

"""
Return the file and the line of statement `i` in the method's own text.

For a macro that is the line of its call, and not of its body. A generated function has only the lines of its
body.
"""
function location(code::Inferred, i::Int)
    source = code.source
    @static if hasfield(Core.CodeInfo, :debuginfo)
        frames = Base.invokelatest(
            Base.IRShow.buildLineInfoNode,
            source.debuginfo,
            code.instance,
            i
        )::Vector{Base.IRShow.LineInfoNode}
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

"""
A method, optimized for one concrete call. It is `harmless` to run if it ends, and has no side effect or
undefined behaviour.
"""
struct Compiled
    instance::MethodInstance
    code::Vector{Any}
    result::Any
    effect_free::Bool
    harmless::Bool
    Compiled(instance::MethodInstance, code::Vector{Any}, @nospecialize(result), effect_free, harmless) =
        new(instance, code, result, effect_free::Bool, harmless::Bool)
end

function compile(@nospecialize(interpreter), method::Method, @nospecialize(call), world::UInt)
    collect_garbage()
    instance = instance_for(method, call)
    arguments = HAS_EDGES ? Any[interpreter, instance] : Any[interpreter, method, call, instance.sparam_vals]
    # This call caches the code, and so gives its callees their backedges.
    result = call_compiler(:typeinf_type, copy(arguments))
    source = call_compiler(:typeinf_code, push!(arguments, true))
    source isa Core.CodeInfo || source === nothing || (source = getfield(source, 1))
    (source isa Core.CodeInfo && result isa Type) || return nothing
    codes = cached_code(instance)
    at = findfirst(code -> code.min_world <= world <= code.max_world, codes)
    effects = at === nothing ? nothing : call_compiler(:decode_effects, Any[codes[at].ipo_purity_bits])
    holds(property::Symbol) = effects !== nothing && call_compiler(property, Any[effects])::Bool
    # Before 1.11, Julia counts undefined behaviour as an inconsistency.
    harmless =
        holds(:is_effect_free) && holds(:is_terminates) &&
        (isdefined(Core.Compiler, :is_noub) ? holds(:is_noub) : holds(:is_consistent))
    return Compiled(instance, source.code::Vector{Any}, result, holds(:is_effect_free), harmless)
end

"Return the instances whose code depends on this one."
function backedges_of(instance::MethodInstance)
    edges, found = isdefined(instance, :backedges) ? instance.backedges::Vector{Any} : Any[], MethodInstance[]
    for i in 1:length(edges)
        caller = as_instance(entry(edges, i))
        caller isa MethodInstance && push!(found, caller)
    end
    return found
end

function specializations_of(method::Method)
    all = method.specializations
    all isa MethodInstance && return MethodInstance[all]
    list = all::Core.SimpleVector
    return MethodInstance[list[i]::MethodInstance for i in 1:length(list) if list[i] isa MethodInstance]
end

"""
Return the concrete types that have been made from a parametric one, in an order that does not depend on
addresses.
"""
function instantiations(name::Core.TypeName)
    found = Any[]
    for cache in (name.cache, name.linearcache), i in 1:length(cache)
        type = length(found) < 200 && isassigned(cache, i) ? cache[i] : nothing
        type isa DataType && isconcretetype(type) && push!(found, type)
    end
    # The plainest type comes first.
    texts = String[type_text(found[i]) for i in 1:length(found)]
    return found[sortperm(String[string(sizeof(text); pad = 5) * text for text in texts])]
end

inferred_result(@nospecialize(call)) = call_compiler(:return_type, Any[call, Base.get_world_counter()])

"Return the statement of the `catch` for a `try` that begins at this statement, or 0."
function catch_target(@nospecialize(statement))
    @static if isdefined(Core, :EnterNode)
        return statement isa Core.EnterNode ? statement.catch_dest : 0
    else
        return statement isa Expr && statement.head === :enter ? statement.args[1]::Int : 0
    end
end

"Return whether optimized code looks up the method of this call at run time."
function is_dynamic(@nospecialize(statement))
    (statement isa Expr && statement.head === :call) || return false
    callee = statement.args[1]
    callee = callee isa QuoteNode ? callee.value : resolved(callee)
    return !(callee isa Core.Builtin) || nameof(callee) in (:invokelatest, :_call_latest, :_apply_iterate)
end

"Return whether Julia inlines and optimizes `fallback` at least as much as `method`, by what is declared of each."
function is_compiled_as_well(fallback::Method, method::Method)
    theirs, ours = Base.uncompressed_ir(fallback)::Core.CodeInfo, Base.uncompressed_ir(method)::Core.CodeInfo
    # Julia's number is 0 by default, 1 for `@inline` or `@constprop :aggressive`, and 2 for their opposites.
    eagerness(declared::UInt8) = declared == 0x01 ? 1 : declared == 0x02 ? -1 : 0
    inlining(source::Core.CodeInfo) =
        @static hasfield(Core.CodeInfo, :inlining) ? eagerness(source.inlining) :
                source.inlining_cost == 0 ? 1 :
                any(i -> source.code[i] == Expr(:meta, :noinline), 1:length(source.code)) ? -1 : 0
    return inlining(theirs) >= inlining(ours) &&
           eagerness(fallback.constprop) >= eagerness(method.constprop) &&
           theirs.propagate_inbounds == ours.propagate_inbounds
end
