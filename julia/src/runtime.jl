# Julia's internal objects, read the same way on every supported version.

const Libdl = Base.Libc.Libdl

function instance_of(code::CodeInstance)
    def = code.def
    # From 1.12 on, an `ABIOverride` may stand between the two.
    return def isa MethodInstance ? def : getfield(def, :def)::MethodInstance
end

"The code in an instance's cache, valid or not."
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

"The instance's code whose validity ended during the recording, or `nothing`."
function dropped_code(instance::MethodInstance, recording::Recording)
    for code in cached_code(instance)
        code.min_world <= code.max_world &&
            recording.first_world <= code.max_world < recording.last_world && return code
    end
    return nothing
end

"""
Code in the instance's cache that its package brought invalid, or `nothing`. Up to 1.11 the log names
instances, some of which were inferred in passing and never had code; later it names the code itself.
"""
function rejected_code(instance::MethodInstance, recording::Recording)
    LOAD_LOG === nothing || return nothing
    for code in cached_code(instance)
        code.max_world < code.min_world > recording.first_world && return code
    end
    return nothing
end

"From 1.12 on, a `CodeInstance` without debug information holds no code, only edges."
has_code(code::CodeInstance) = !hasfield(CodeInstance, :debuginfo) || isdefined(code, :debuginfo)

"The signature of an edge: a callee instance or a call's type."
edge_signature(@nospecialize(edge)) = edge isa MethodInstance ? edge.specTypes : edge

"The parameters of a signature, the function first; empty for anything else."
function parameters(@nospecialize(signature))
    body = Base.unwrap_unionall(signature)
    return body isa DataType && body.name === Tuple.name ? body.parameters : Core.svec()
end

intersection(@nospecialize(a), @nospecialize(b)) = ccall(:jl_type_intersection, Any, (Any, Any), a, b)
subtype(@nospecialize(a), @nospecialize(b)) = ccall(:jl_subtype, Cint, (Any, Any), a, b) != 0
same_type(@nospecialize(a), @nospecialize(b)) = subtype(a, b) && subtype(b, a)
more_specific(a::Method, b::Method) = ccall(:jl_type_morespecific, Cint, (Any, Any), a.sig, b.sig) != 0

"The method that now answers to `method`'s signature: itself, its replacement or `nothing`."
function current_method(method::Method)
    isdefined(method, :external_mt) && method.external_mt !== nothing && return method
    found = ccall(:jl_gf_invoke_lookup, Any, (Any, Any, UInt), method.sig, nothing, Base.get_world_counter())
    return found isa Method && same_type(found.sig, method.sig) ? found : nothing
end

address(@nospecialize(object)) = UInt(ccall(:jl_value_ptr, Ptr{Cvoid}, (Any,), object))

"The native half of a loaded package's cache, or `nothing`."
function image_file(id::Base.PkgId)
    origin = get(Base.pkgorigins, id, nothing)
    (origin === nothing || origin.cachepath === nothing) && return nothing
    file = splitext(origin.cachepath::String)[1] * "." * Libdl.dlext
    return isfile(file) ? file : nothing
end

"The addresses of the objects that a package's image brought; empty without package images."
function image_range(id::Base.PkgId)
    file = image_file(id)
    handle = file === nothing ? nothing : Libdl.dlopen(file, Libdl.RTLD_LAZY | Libdl.RTLD_NOLOAD; throw_error = false)
    handle === nothing && return UInt(1):UInt(0)
    data = Libdl.dlsym(handle, :jl_system_image_data; throw_error = false)
    size = Libdl.dlsym(handle, :jl_system_image_size; throw_error = false)
    (data === nothing || size === nothing) && return UInt(1):UInt(0)
    return UInt(data):(UInt(data) + unsafe_load(Ptr{UInt}(size)))
end
