# Read package images, which are the memory in which a package's precompiled objects lie.

"Whether Julia itself says which package's image holds an object, as it does from 1.12 on."
const NAMES_IMAGES =
    Libdl.dlsym(
        Libdl.dlopen(Base.isdebugbuild() ? "libjulia-internal-debug" : "libjulia-internal"),
        :jl_object_top_module; throw_error = false) !== nothing

top_module(@nospecialize(object)) = ccall(:jl_object_top_module, Any, (Any,), object)

"""
Return the addresses of the image that has `mod`, for when its library does not say.

Julias after 1.12 can map an image from the `.ji` file, or unpack it. `jl_object_top_module` looks only at an
address, so it can be asked about any.
"""
function extent(mod::Module)
    word, inside = sizeof(UInt), address(mod)
    holds(at::UInt) = ccall(:jl_object_top_module, Any, (UInt,), at) === mod
    low = high = inside
    for power in 36:-1:0
        step = UInt(word) << power
        low > step && holds(low - step) && (low -= step)
        holds(high + step) && (high += step)
    end
    return low:high
end

"Return the image that brought the root module `mod`, or `nothing`."
function package_image(id::Base.PkgId, mod::Module)
    file = image_file(id)
    handle =
        file === nothing ? nothing :
        Libdl.dlopen(file, Libdl.RTLD_LAZY | Libdl.RTLD_NOLOAD; throw_error = false)
    data = handle === nothing ? nothing : Libdl.dlsym(handle, :jl_system_image_data; throw_error = false)
    size = handle === nothing ? nothing : Libdl.dlsym(handle, :jl_system_image_size; throw_error = false)
    addresses =
        data === nothing || size === nothing ? (UInt(1):UInt(0)) :
        (UInt(data):(UInt(data) + unsafe_load(Ptr{UInt}(size)) - 1))
    address(mod) in addresses && return Image(mod, addresses)
    NAMES_IMAGES && return top_module(mod) === mod ? Image(mod, extent(mod)) : nothing
    return handle === nothing ? nothing : error("the image of " * id.name * " does not hold its module")
end

"""
Return the image that holds `object`. The result is `nothing` if that is Julia's own image, or if the object was
made at run time.
"""
function image_of(images::Vector{Image}, @nospecialize(object))
    root, at = NAMES_IMAGES ? top_module(object) : nothing, address(object)
    for image in images
        (image.root === root || at in image.addresses) && return image
    end
    return nothing
end

"""
Return every object of a mutable `type` in an image.

An object follows its header, which is the address of its type with the garbage collector's bits set. A mere
reference to the type has none set.
"""
function objects_in(image::Image, type::DataType)
    can("images") || error("the package images of this Julia version are not known to be safe to read")
    found, tag = Any[], address(type)
    for at in first(image.addresses):UInt(sizeof(UInt)):(last(image.addresses) - 2 * sizeof(UInt))
        header = unsafe_load(Ptr{UInt}(at))
        header != tag && header & ~UInt(15) == tag &&
            push!(found, unsafe_pointer_to_objref(Ptr{Cvoid}(at + sizeof(UInt))))
    end
    return found
end
