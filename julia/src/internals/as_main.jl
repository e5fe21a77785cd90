# Making a module of a package pass for Main, where a script would have run: in what is printed, hashed and serialized.

"From 1.12 on, defining a constant invalidates the code that was compiled without it. Before, that code stays slow."
const CONSTANTS_INVALIDATE = isdefined(Core, :BindingPartition)

is_type_maker(code) = code isa GlobalRef && code.mod === Core && code.name in (:_structtype, :_abstracttype, :_primitivetype)

"The type keeps the hash that it would have in Main. Its constructors must belong to `mod`, to be saved with it."
function made_as_in_main(maker, mod::Module, arguments...)
    type = maker(Main, arguments...)
    move!(Base.unwrap_unionall(type).name, mod)
    return type
end

function make_types_in_main!(code)
    code isa Core.CodeInfo && foreach(make_types_in_main!, code.code)
    (code isa Expr && code.head !== :method) || return
    if code.head === :call && is_type_maker(code.args[1]) && !startswith(String(code.args[3].value), '#')
        pushfirst!(code.args, made_as_in_main)
    end
    foreach(make_types_in_main!, code.args)
end

"Evaluate a definition in `mod`. A type's hash, and so the order in a `Set`, depends on the module that made it."
function define(mod::Module, code, place::LineNumberNode)
    lowered = ccall(:jl_expand_with_loc, Any, (Any, Any, Cstring, Cint), code, mod, String(place.file), place.line)
    if Meta.isexpr(lowered, :toplevel)
        foreach(part -> part isa LineNumberNode ? (place = part) : define(mod, part, place), lowered.args)
    else
        make_types_in_main!(lowered)
        Core.eval(mod, Expr(:toplevel, place, lowered))
    end
    return nothing
end

address_of(@nospecialize(object)) = ccall(:jl_value_ptr, Ptr{Ptr{Cvoid}}, (Any,), object)

"Whether a module begins with its name and its parent, as `rename_to_main!` takes it to."
has_known_layout(mod::Module) =
    unsafe_load(address_of(mod), 1) == address_of(nameof(mod)) && unsafe_load(address_of(mod), 2) == address_of(parentmodule(mod))

# What these stores point to is kept alive elsewhere, so they need not tell the collector.
function rename_to_main!(mod::Module)
    unsafe_store!(address_of(mod), address_of(:Main), 1)
    unsafe_store!(address_of(mod), address_of(mod), 2)
    return nothing
end

const MODULE_FIELD = fieldoffset(Core.TypeName, Base.fieldindex(Core.TypeName, :module))

move!(name::Core.TypeName, mod::Module) = unsafe_store!(address_of(name) + MODULE_FIELD, address_of(mod))
