# Print types. Base's printer searches modules for aliases, which takes about a millisecond a type. It also
# depends on what Main has imported, and runs packages' `show` methods. This one does none of that.

"The most bytes of a type that are printed. Types are shared graphs, whose text can be exponential in their size."
const LONGEST_TYPE = 4000

function name_text(name::Symbol, @nospecialize(definition = nothing))
    text = shown_name(name, definition)
    return text == String(name) ? as_written(name) : text
end

function as_written(name::Symbol)
    text = String(name)
    return isvalid(text) && (Base.isidentifier(text) || Base.isoperator(name)) ? text : "var\"" * text * "\""
end

function module_text(mod::Module)
    parent = parentmodule(mod)
    parent === mod && return as_written(nameof(mod))
    name = name_text(nameof(mod), mod)
    return mod === Base ? name : module_text(parent) * "." * name
end

const QUALIFIED = IdDict{Module,IdDict{Symbol,String}}()

"From now on, print through `filter`."
function use_filter(filter::Union{Nothing,DataFilter})
    FILTER[] = filter
    return empty!(QUALIFIED)
end

"Return a name with its module. `definition` is the type or the method that has the name."
qualified(mod::Module, name::Symbol, definition::Union{Core.TypeName,Method}) =
    get!(() -> qualify(mod, name, definition), get!(() -> IdDict{Symbol,String}(), QUALIFIED, mod), name)

function qualify(mod::Module, name::Symbol, definition::Union{Core.TypeName,Method})
    root, text = Base.moduleroot(mod), name_text(name, definition)
    public = (root === Base || root === Core) && (Base.isexported(Base, name) || Base.isexported(Core, name))
    return public || mod === Main ? text : module_text(mod) * "." * text
end

"Return the name of the function whose type is `type`, or `nothing` for closures and other types."
function function_name(@nospecialize(type::DataType))
    (isdefined(type, :instance) && subtype(type, Function)) || return nothing
    own = getfield(type, :name)::Core.TypeName
    name = String(own.name)
    startswith(name, '#') || return nothing
    name = name[2:end]
    return isempty(name) || '#' in name ? nothing : qualified(own.module, Symbol(name), own)
end

function type_text(@nospecialize(type))
    io = IOBuffer()
    print_type(io, type)
    return String(take!(io))
end

function print_type(io::IOBuffer, @nospecialize(x))
    if position(io) > LONGEST_TYPE
        write(io, "…")
    elseif x === Union{}
        write(io, "Union{}")
    elseif x isa DataType || Base.isType(x)
        print_named(io, x, TypeVar[])
    elseif x isa UnionAll
        variables = variables_of(x)
        body = Base.unwrap_unionall(x)
        body isa DataType || Base.isType(body) ? print_named(io, body, variables) : print_type(io, body)
        print_where(io, variables)
    elseif x isa Union
        print_list(io, "Union{", Base.uniontypes(x), "}")
    elseif x isa TypeVar
        write(io, name_text(x.name, x))
    elseif x isa Core.TypeofVararg
        bounds = Any[getfield(x, field) for field in 1:2 if isdefined(x, field)]
        isempty(bounds) ? write(io, "Vararg") : print_list(io, "Vararg{", bounds, "}")
    else
        print_value(io, x)
    end
    return nothing
end

"Print a value that is a type's parameter."
function print_value(io::IOBuffer, @nospecialize(x))
    type = typeof(x)
    if x isa Hidden
        write(io, x.text)
    elseif x isa Int || x isa Bool || x isa Float64
        write(io, json(x))
    elseif x isa Symbol
        write(io, ":", as_written(x))
    elseif x === nothing
        write(io, "nothing")
    elseif x isa Module
        write(io, module_text(x))
    elseif x isa Tuple
        print_list(io, "(", defined_fields(x), nfields(x) == 1 ? ",)" : ")")
    elseif (name = function_name(type)) !== nothing
        write(io, name)
    elseif isprimitivetype(type)
        print_type(io, type)
        write(io, "(0x", bytes2hex(bytes_of(x)), ")")
    else
        print_type(io, type)
        print_list(io, "(", defined_fields(x), ")")
    end
    return nothing
end

function print_list(io::IOBuffer, open::String, items::Vector{Any}, close::String)
    write(io, open)
    for i in 1:length(items)
        i > 1 && write(io, ", ")
        print_type(io, items[i])
        position(io) > LONGEST_TYPE && break
    end
    write(io, close)
    return nothing
end

function variables_of(@nospecialize(type))
    variables = TypeVar[]
    while type isa UnionAll
        push!(variables, type.var)
        type = type.body
    end
    return variables
end

mentions(@nospecialize(type), variable::TypeVar) =
    ccall(:jl_has_typevar, Cint, (Any, Any), type, variable) != 0

"Return whether `items[position]` is one of `variables` and is used nowhere else, so that it needs no name."
function is_anonymous(items::Vector{Any}, position::Int, variables::Vector{TypeVar})
    variable = items[position]
    (variable isa TypeVar && variable.lb === Union{} && variable in variables) || return false
    for i in 1:length(items)
        i != position && mentions(items[i], variable) && return false
    end
    for other in variables
        (mentions(other.ub, variable) || mentions(other.lb, variable)) && return false
    end
    return true
end

"Print `type`, and remove from `variables` those that then need no `where`."
function print_named(io::IOBuffer, @nospecialize(type), variables::Vector{TypeVar})
    Base.isType(type) || return print_datatype(io, type::DataType, variables)
    return print_applied(io, "Type", Any[type_parameter(type)], TypeVar[TypeVar(:T)], variables)
end

function print_datatype(io::IOBuffer, type::DataType, variables::Vector{TypeVar})
    name = function_name(type)
    name === nothing || return (write(io, "typeof(", name, ")"); nothing)
    items = Any[shown_parameter(type.parameters[i], type) for i in 1:length(type.parameters)]
    if type.name === Tuple.name
        type === Tuple && return (write(io, "Tuple"); nothing)
        repeated = length(items) > 3 && all(item -> item === items[1], items)
        return repeated ? print_list(io, "NTuple{", Any[length(items), items[1]], "}") :
               print_list(io, "Tuple{", items, "}")
    end
    name = qualified(type.name.module, type.name.name, type.name)
    if (name == "Array" || name == "AbstractArray" || name == "BitArray") &&
       (items[end] === 1 || items[end] === 2)
        name = name[1:(end - 5)] * (pop!(items) === 1 ? "Vector" : "Matrix")
    end
    return print_applied(io, name, items, variables_of(type.name.wrapper), variables)
end

function print_applied(
    io::IOBuffer,
    name::String,
    items::Vector{Any},
    declared::Vector{TypeVar},
    variables::Vector{TypeVar}
)
    while !isempty(items) && is_anonymous(items, length(items), variables)
        variable, bound = items[end]::TypeVar, declared[length(items)].ub
        (
            variable.ub === bound ||
            (Base.has_free_typevars(bound) && variable.name === declared[length(items)].name)
        ) || break
        pop!(items)
        filter!(other -> other !== variable, variables)
    end
    write(io, name)
    for i in 1:length(items)
        write(io, i == 1 ? "{" : ", ")
        if is_anonymous(items, i, variables)
            variable = items[i]::TypeVar
            filter!(other -> other !== variable, variables)
            write(io, "<:")
            print_type(io, variable.ub)
        else
            print_type(io, items[i])
        end
    end
    isempty(items) || write(io, "}")
    return nothing
end

function print_where(io::IOBuffer, variables::Vector{TypeVar})
    for (i, variable) in enumerate(variables)
        write(io, i > 1 ? ", " : length(variables) > 1 ? " where {" : " where ")
        variable.lb === Union{} || (print_type(io, variable.lb); write(io, "<:"))
        write(io, name_text(variable.name, variable))
        variable.ub === Any || (write(io, "<:"); print_type(io, variable.ub))
    end
    length(variables) > 1 && write(io, "}")
    return nothing
end

"Write a signature as a call, such as `convert(::Type{T}, ::Real) where T<:Real`."
function call_text(@nospecialize(signature))
    items = parameters(signature)
    isempty(items) && return type_text(signature)
    io = IOBuffer()
    callee = items[1]
    if callee isa DataType && (name = function_name(callee)) !== nothing
        write(io, name)
    elseif Base.isType(callee) && !(type_parameter(callee) isa TypeVar)
        text = type_text(type_parameter(callee))
        write(io, occursin(" where ", text) ? "(" * text * ")" : text)
    else
        write(io, "(::", type_text(callee), ")")
    end
    write(io, "(")
    for i in 2:length(items)
        write(io, i > 2 ? ", ::" : "::")
        item = items[i]
        splat = item isa Core.TypeofVararg && isdefined(item, :T) && !isdefined(item, :N)
        print_type(io, splat ? getfield(item, :T) : item)
        splat && write(io, "...")
    end
    write(io, ")")
    print_where(io, variables_of(signature))
    return String(take!(io))
end
