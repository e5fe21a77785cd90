# Read Julia's internal objects, in the same way on every supported version.

const Libdl = Base.Libc.Libdl

function instance_of(code::CodeInstance)
    def = code.def
    # From 1.12 on, an `ABIOverride` may stand between the two.
    return def isa MethodInstance ? def : getfield(def, :def)::MethodInstance
end

"Return the code in an instance's cache, whether it is valid or not."
function cached_code(instance::MethodInstance)
    codes = CodeInstance[]
    isdefined(instance, :cache) || return codes
    code = instance.cache
    while true
        push!(codes, code)
        isdefined(code, :next) || return codes
        code = code.next
    end
end

"Return whether the code's validity ended during the recording."
was_dropped(code::CodeInstance, recording::Recording) =
    code.min_world <= code.max_world && recording.first_world <= code.max_world < recording.last_world

"Return the instance's code whose validity ended during the recording, or `nothing`."
function dropped_code(instance::MethodInstance, recording::Recording)
    for code in cached_code(instance)
        was_dropped(code, recording) && return code
    end
    return nothing
end

"""
Return the code in an instance's cache that was already invalid when its package loaded, or `nothing`.

Up to 1.11 the log names instances, some of which were inferred in passing and never had code. Later it names the
code itself.
"""
function rejected_code(instance::MethodInstance, recording::Recording)
    HAS_EDGES && return nothing
    for code in cached_code(instance)
        code.max_world < code.min_world > recording.first_world && return code
    end
    return nothing
end

"Return whether a `CodeInstance` holds code. From 1.12 on, one without debug information holds only edges."
has_code(code::CodeInstance) = !hasfield(CodeInstance, :debuginfo) || isdefined(code, :debuginfo)

"Return the signature of an edge, which is a callee instance or a call's type."
edge_signature(@nospecialize(edge)) = edge isa MethodInstance ? edge.specTypes : edge

"Return the parameters of a signature, with the function first. Anything else has none."
function parameters(@nospecialize(signature))
    body = Base.unwrap_unionall(signature)
    return body isa DataType && body.name === Tuple.name ? body.parameters : Core.svec()
end

intersection(@nospecialize(a), @nospecialize(b)) = ccall(:jl_type_intersection, Any, (Any, Any), a, b)
subtype(@nospecialize(a), @nospecialize(b)) = ccall(:jl_subtype, Cint, (Any, Any), a, b) != 0
same_type(@nospecialize(a), @nospecialize(b)) = subtype(a, b) && subtype(b, a)
more_specific(a::Method, b::Method) = ccall(:jl_type_morespecific, Cint, (Any, Any), a.sig, b.sig) != 0

"Return the method that `invoke` picks for `signature` in `world`, or `nothing`."
invoked_method(@nospecialize(signature), world::UInt) =
    ccall(:jl_gf_invoke_lookup, Any, (Any, Any, UInt), signature, nothing, world)::Union{Nothing,Method}

"Return the methods that a call matches in `world`, or `nothing` if they are more than `limit`."
function matching_methods(@nospecialize(signature), world::UInt, limit::Int, ambiguous::Bool)
    found = ccall(:jl_matching_methods, Any, (Any, Any, Cint, Cint, UInt, Ref{UInt}, Ref{UInt}, Ref{Int32}),
        signature, nothing, limit, ambiguous, world, UInt(1), typemax(UInt), Int32(0))
    return found isa Vector{Any} ? Method[(match::Core.MethodMatch).method for match in found] : nothing
end

among(method::Method, methods::Vector{Method}) = any(other -> other === method, methods)

"Return the method that now has the signature of `method`: itself, its replacement, or `nothing`."
function current_method(method::Method)
    isdefined(method, :external_mt) && method.external_mt !== nothing && return method
    found = invoked_method(method.sig, Base.get_world_counter())
    return found isa Method && same_type(found.sig, method.sig) ? found : nothing
end

address(@nospecialize(object)) = UInt(ccall(:jl_value_ptr, Ptr{Cvoid}, (Any,), object))

"Return the module whose binding a name stands for."
owner_of(name::GlobalRef) = isdefined(name.mod, name.name) ? Base.binding_module(name.mod, name.name) : name.mod

"Return whether an object was precompiled, into Julia's own image or a package's. A bit in its header says so."
is_in_image(@nospecialize(object)) =
    GC.@preserve object unsafe_load(Ptr{UInt}(address(object) - sizeof(UInt))) & 0b100 != 0

"Return an object's fields that have a value. This uses no comprehension, which would be compiled for each type."
defined_fields(@nospecialize(object)) = push_fields!(Any[], object)

function push_fields!(parts::Vector{Any}, @nospecialize(object))
    for i in 1:nfields(object)
        isdefined(object, i) && push!(parts, getfield(object, i))
    end
    return parts
end

"""
Add to `parts` the objects that an array holds, or an object's fields. Nothing is compiled for the object's type.
"""
function push_parts!(parts::Vector{Any}, @nospecialize(object))
    is_storage = @static isdefined(Core, :GenericMemory) ? object isa Memory : object isa Array
    if !is_storage
        push_fields!(parts, object)
        return nothing
    end
    element = (typeof(object)::DataType).parameters[isdefined(Core, :GenericMemory) ? 2 : 1]
    (element isa Type && !subtype(element, Union{String,Symbol,Nothing,Missing})) || return nothing
    (isbitstype(element) || Base.isbitsunion(element)) && return nothing
    @static if isdefined(Core, :GenericMemory)
        for i in 1:(getfield(object, :length)::Int)
            slot = Core.memoryrefnew(Core.memoryrefnew(object), i, false)
            Core.memoryref_isassigned(slot, :not_atomic, false) && push!(parts, Core.memoryrefget(slot, :not_atomic, false))
        end
    else
        for i in 1:Core.Intrinsics.arraylen(object)
            ccall(:jl_array_isassigned, Cint, (Any, UInt), object, i - 1) == 1 &&
                push!(parts, Core.arrayref(false, object, i))
        end
    end
    return nothing
end

"Return whether `method` had been deleted or overwritten by `world`."
function was_removed(method::Method, world::UInt)
    @static if hasfield(Method, :deleted_world)
        method.deleted_world == typemax(UInt) && return false
    elseif hasfield(Method, :dispatch_status)
        method.dispatch_status & 0x1 == 0 || return false
    end
    return !(isdefined(method, :external_mt) && method.external_mt !== nothing) &&
           invoked_method(method.sig, world) !== method
end

"Return how long the code took to infer and compile. Julia keeps that from 1.12 on, as the bits of a Float16."
function seconds_spent(code::CodeInstance)
    hasfield(CodeInstance, :time_infer_self) || return 0.0
    return Float64(reinterpret(Float16, code.time_infer_self::UInt16)) +
           Float64(reinterpret(Float16, code.time_compile::UInt16))
end

"Have Julia interpret what it has not yet compiled of a module, as `--compile=min` does; or stop that."
interpret!(mod::Module, on::Bool) = ccall(:jl_set_module_compile, Cvoid, (Any, Cint), mod, on ? 3 : -1)

"""
Return whether a call at run time could end in this instance. If it could not, only inference of a caller makes
code for it.
"""
function is_dispatched_to(instance::MethodInstance)
    (Base.isdispatchtuple(instance.specTypes) || !(instance.def isa Method)) && return true
    @static VERSION < v"1.10-" ? false :
            ccall(
        :jl_isa_compileable_sig,
        Cint,
        (Any, Any, Any),
        instance.specTypes,
        instance.sparam_vals,
        instance.def
    ) != 0
end

"""
Run `action` where Julia's compile timers run. On Julia 1.9 they stand still in the task that ran the recording
script.
"""
with_running_timers(action::F) where {F} =
    VERSION < v"1.10-" ? wait(schedule(Task(action, 16 * 2^20))) : action()

"Return the table with the methods that `signature` could match. From 1.12 on, one table has all methods."
method_table(@nospecialize(signature)) = @static isdefined(Core, :methodtable) ? Core.methodtable :
        ccall(:jl_method_table_for, Any, (Any,), signature)

"Whether a lookup stops once it has too many methods. Julia 1.9 sorts all the matching methods first."
const LOOKUP_GIVES_UP_EARLY = VERSION >= v"1.10-"

"Return whether a type is, or has in it, one of the root module `root`. `known` keeps the answers for that module."
function has_type_of(root::Module, @nospecialize(type), known::IdDict{Any,Bool})::Bool
    type isa UnionAll && return has_type_of(root, type.body, known)
    type isa Union && return has_type_of(root, type.a, known) || has_type_of(root, type.b, known)
    type isa Core.TypeofVararg && return isdefined(type, :T) && has_type_of(root, type.T, known)
    type isa TypeVar && return false
    Base.isType(type) && return has_type_of(root, type_parameter(type), known)
    type isa DataType || return Base.moduleroot(typeof(type).name.module) === root
    haskey(known, type) && return known[type]
    found = Base.moduleroot(type.name.module) === root
    for i in 1:length(type.parameters)
        found = found || has_type_of(root, type.parameters[i], known)
    end
    return known[type] = found
end
