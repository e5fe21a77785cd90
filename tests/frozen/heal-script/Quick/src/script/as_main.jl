# Making a module of a package pass for Main, where a script would have run: in what is printed, hashed and serialized.

"From 1.12 on, defining a constant invalidates the code that was compiled without it. Before, that code stays slow."
const CONSTANTS_INVALIDATE = isdefined(Core, :BindingPartition)

address_of(@nospecialize(object)) = ccall(:jl_value_ptr, Ptr{Ptr{Cvoid}}, (Any,), object)

"Store `new` in the word of `mod` that holds `old`."
function replace_word!(mod::Module, old::UInt, new::UInt)
    words = Ptr{UInt}(address_of(mod))
    at = findfirst(i -> unsafe_load(words, i) == old, 1:64)
    at === nothing || unsafe_store!(words, new, at)
    return mod
end

"The hash of a type or a function, and so the order in a `Set`, comes from the module that makes it: from one of these two."
function hash_as_main!(mod::Module)
    replace_word!(mod, objectid(mod), objectid(Main))
    return replace_word!(mod, Base.module_build_id(mod) % UInt, Base.module_build_id(Main) % UInt)
end

"Whether this Julia's modules are as these functions take them to be. It defines a function in Main."
function can_pass_for_main()
    mod, probe = hash_as_main!(Module()), :(function var"#snoopcollapse probe" end)
    return objectid(Core.eval(mod, probe)) == objectid(Core.eval(Main, probe)) &&
        unsafe_load(address_of(mod), 1) == address_of(nameof(mod)) && unsafe_load(address_of(mod), 2) == address_of(parentmodule(mod))
end

# What these stores point to is kept alive elsewhere, so they need not tell the collector.
function rename_to_main!(mod::Module)
    unsafe_store!(address_of(mod), address_of(:Main), 1)
    unsafe_store!(address_of(mod), address_of(mod), 2)
    return nothing
end

store_main!(@nospecialize(object)) = unsafe_store!(address_of(object) + fieldoffset(typeof(object), Base.fieldindex(typeof(object), :module)), address_of(Main))

"Before 1.12 a function's own table of methods names its module too."
function move_to_main!(name::Core.TypeName)
    table = hasfield(Core.TypeName, :mt) && isdefined(name, :mt) ? name.mt : nothing
    table !== nothing && table.module === name.module && store_main!(table)
    store_main!(name)
    return nothing
end
