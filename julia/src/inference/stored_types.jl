# Find the types that a package stores in one of its abstract fields, as far as inference shows them.

"At most this many of the methods that name the struct or the field are inferred."
const STORING_METHODS = 12

"Each such method is inferred for its own signature, and in at most this many of its specializations."
const STORING_SPECIALIZATIONS = 3

"""
The concrete types that are stored in a field. They are `complete` if every store was seen, and had a concrete
type.
"""
mutable struct Stored
    const types::Vector{Any}
    complete::Bool
end

function add_names!(found::Vector{Symbol}, @nospecialize(code))
    code isa GlobalRef && push!(found, code.name)
    code isa QuoteNode && code.value isa Symbol && push!(found, code.value::Symbol)
    parts = code isa Expr ? code.args : code isa Vector{Any} ? code : Any[]
    foreach(i -> add_names!(found, parts[i]), 1:length(parts))
    return found
end

"Return the globals and the quoted symbols in a method's code."
names_in!(finder::SiteFinder, method::Method) = get!(() -> add_names!(Symbol[], lowered(method)), finder.named, method)

"Return the name of the type of which `method` is a constructor, or `nothing`."
function constructed_type(method::Method)
    items = parameters(method.sig)
    callee = isempty(items) ? nothing : Base.unwrap_unionall(items[1])
    built = Base.isType(callee) ? Base.unwrap_unionall(type_parameter(callee)) : nothing
    return built isa DataType ? built.name : nothing
end

"Note the type that statement `i` stores in `field`, if it stores one."
function note_store!(stored::Stored, code::Inferred, i::Int, field::Field)
    statement, call, value = right_side(code.source.code[i]), call_at(code, i), nothing
    if statement isa Expr && statement.head === :new
        made = Base.unwrap_unionall(type_of(code, Core.SSAValue(i)))
        at = made isa DataType && made.name === field.type ? Base.fieldindex(made, field.name) + 1 : typemax(Int)
        at <= length(statement.args) && (value = type_of(code, statement.args[at]))
    elseif call !== nothing && length(call.types) >= 4 && field_name(code, call) === field.name
        # The object may be of any type, since a `setproperty!` can pass the value on to ours.
        (call.types[1] === typeof(setproperty!) || call.types[1] === typeof(setfield!)) && (value = call.types[4])
    end
    (value === nothing || value === Union{}) && return
    is_resolved(value) || return stored.complete = false
    members = Base.uniontypes(value)
    for k in 1:length(members)
        any(j -> stored.types[j] === members[k], 1:length(stored.types)) || push!(stored.types, members[k])
    end
end

"Return whether more types are stored in a field than Julia would tell apart in a `Union`."
has_many_types(stored::Stored) = length(stored.types) > MOST_SPLIT

"""
Return whether a narrower type may still be found for a field. Once a store has been missed, only a number's type
will do.
"""
may_be_narrowed(stored::Stored) = stored.complete || all(i -> subtype(stored.types[i], Number), 1:length(stored.types))

"Note what the `instances` store in `field`. Nothing more is inferred for a field that has many types already."
function note_stores!(stored::Stored, finder::SiteFinder, instances::Vector{MethodInstance}, field::Field)
    has_many_types(stored) && return
    infer_all!(finder.inferences, instances, Inf)
    for instance in instances
        code = inferred!(finder, instance)
        code === nothing ? (stored.complete = false) :
        foreach(i -> note_store!(stored, code, i, field), 1:length(code.source.code))
    end
end

"""
Return the types that the package stores in a field.

The methods that name the struct or set the field are inferred first. That gives its constructors a specialization
for each way in which the package calls them, beside those that its workload made.
"""
function stored_types(finder::SiteFinder, field::Field)
    packages = finder.tables.packages
    function may_store(method::Method)
        names = names_in!(finder, method)
        return field.type.name in names || field.name in names && (:setproperty! in names || :setfield! in names)
    end
    own = methods_of!(packages, package_of(packages, field.type.module))
    constructors = filter(method -> constructed_type(method) === field.type && is_inner_constructor(method), own)
    users = filter(method -> !among(method, constructors) && may_store(method), own)
    permute!(users, sortperm(String[String(method.file) * string(method.line; pad = 9) for method in users]))
    stored = Stored(Any[], length(users) <= STORING_METHODS)
    concrete, declared = MethodInstance[], MethodInstance[]
    for method in first(users, STORING_METHODS)
        instances = filter(instance -> Base.isdispatchtuple(instance.specTypes), specializations_of(method))
        append!(concrete, first(instances, STORING_SPECIALIZATIONS))
        push!(declared, instance_for(method, method.sig))
    end
    note_stores!(stored, finder, concrete, field)
    # A method's own signature is mostly abstract, and so takes far longer to infer.
    may_be_narrowed(stored) && note_stores!(stored, finder, declared, field)
    for method in constructors
        instances = specializations_of(method)
        stored.complete &= length(instances) <= STORING_METHODS
        note_stores!(stored, finder, first(instances, STORING_METHODS), field)
    end
    return stored
end
