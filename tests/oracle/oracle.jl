# Which instances lost code, by Julia's world ages alone. Nothing here reads an invalidation log.
module Oracle

using Core: CodeInstance, MethodInstance

function every_method()
    methods = Base.IdSet{Method}()
    keep(method) = method isa Method && push!(methods, method)
    if isdefined(Core, :methodtable)
        Base.visit(keep, Core.methodtable)
        return methods
    end
    tables, seen, pending = Base.IdSet{Any}(), Base.IdSet{Module}(), Base.loaded_modules_array()
    while !isempty(pending)
        mod = pop!(pending)
        mod in seen && continue
        push!(seen, mod)
        for name in names(mod; all = true)
            isdefined(mod, name) && !Base.isdeprecated(mod, name) || continue
            value = getglobal(mod, name)
            value isa Module && push!(pending, value)
            type = value isa Type ? Base.unwrap_unionall(value) : typeof(value)
            type isa DataType && isdefined(type.name, :mt) && push!(tables, type.name.mt)
        end
    end
    foreach(table -> Base.visit(keep, table), tables)
    return methods
end

function cached_code(method::Method)
    found, held = CodeInstance[], method.specializations
    for instance in (held isa MethodInstance ? (held,) : held)
        code = instance isa MethodInstance && isdefined(instance, :cache) ? instance.cache : nothing
        while code !== nothing
            push!(found, code)
            code = isdefined(code, :next) ? code.next : nothing
        end
    end
    return found
end

"Rejected code is often in no cache, so find it in the package's image by its type tag."
function image_code(id::Base.PkgId)
    Libdl, found = Base.Libc.Libdl, CodeInstance[]
    origin = get(Base.pkgorigins, id, nothing)
    (origin === nothing || origin.cachepath === nothing) && return found
    image = Libdl.dlopen(splitext(origin.cachepath)[1] * "." * Libdl.dlext)
    data = Ptr{UInt}(Libdl.dlsym(image, :jl_system_image_data))
    tag = UInt(pointer_from_objref(CodeInstance))
    for word in 1:(unsafe_load(Ptr{UInt}(Libdl.dlsym(image, :jl_system_image_size))) ÷ sizeof(UInt))
        header = unsafe_load(data, word)
        header != tag && header & ~UInt(15) == tag && push!(found, unsafe_pointer_to_objref(data + word * sizeof(UInt)))
    end
    return found
end

instance_of(code) = code.def isa MethodInstance ? code.def : code.def.def

"The instances with code whose validity ended between two worlds, or that `packages` brought invalid."
function lost(first_world, last_world, packages; methods = every_method())
    found = Base.IdSet{MethodInstance}()
    for method in methods, code in cached_code(method)
        code.min_world <= code.max_world && first_world <= code.max_world < last_world && push!(found, instance_of(code))
    end
    for id in packages, code in image_code(id)
        # From 1.12 on, code with no debug information is only a node for edges, and code whose
        # last world is 1 was never looked at, let alone rejected.
        (VERSION >= v"1.12" && !isdefined(code, :debuginfo) || code.max_world == 1) && continue
        # This is how Julia saves code that was invalidated while the package was precompiling.
        (code.min_world, code.max_world) == (1, 0) && continue
        code.max_world < last_world && push!(found, instance_of(code))
    end
    return found
end

end
