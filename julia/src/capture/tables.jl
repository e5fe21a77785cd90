# Describe each object once. The logs then hold only references into these tables.

"A table of the capture: its rows as JSON, and the zero-based row of each object."
struct Table
    rows::Vector{String}
    index::IdDict{Any,Int}
end
Table() = Table(String[], IdDict{Any,Int}())

function row!(describe::F, table::Table, @nospecialize(key)) where {F}
    at = get(table.index, key, -1)
    at >= 0 && return at
    collect_garbage()
    text = describe()::String  # first, so that a failure leaves no empty row
    at = table.index[key] = length(table.rows)
    push!(table.rows, text)
    return at
end

# This is mutable so that it is passed by reference. Copying it makes the recorder slow to precompile.
mutable struct Tables
    const recording::Recording
    const gaps::Gaps
    const packages::Packages
    const methods::Table
    const instances::Table
    const codes::Table
    const types::Table
    const bindings::Table
    const lists::Table
    const texts::Table
    const partitions::IdDict{Any,Any}
    const rejected::IdDict{MethodInstance,CodeInstance}
    const shared_lists::IdDict{Vector{Method},Int}
end

function Tables(recording::Recording, logs::Logs, gaps::Gaps)
    rejected = IdDict{MethodInstance,CodeInstance}()
    for code in logs.rejected
        code isa CodeInstance && has_code(code) && get!(rejected, instance_of(code), code)
    end
    return Tables(recording, gaps, Packages(gaps), Table(), Table(), Table(), Table(), Table(), Table(),
        Table(),
        IdDict{Any,Any}(), rejected, IdDict{Vector{Method},Int}())
end

"Return the code of `instance` that was invalidated during the recording, or `nothing`."
function invalidated_code(tables::Tables, instance::MethodInstance)
    dropped = dropped_code(instance, tables.recording)
    dropped === nothing || return dropped
    return haskey(tables.rejected, instance) ? tables.rejected[instance] :
           rejected_code(instance, tables.recording)
end

had_code(tables::Tables, instance::MethodInstance) = invalidated_code(tables, instance) !== nothing

"Count `code` as invalidated, though no log names it. If its instance has a row already, that is written again."
function adopt!(tables::Tables, instance::MethodInstance, code::CodeInstance)
    had_code(tables, instance) && return nothing
    tables.rejected[instance] = code
    at = get(tables.instances.index, instance, -1)
    at >= 0 && (tables.instances.rows[at + 1] = instance_json!(tables, instance))
    return nothing
end

"Write a signature as a call. A signature of a kind that we do not know cannot be filtered, and is left out."
signature_text(tables::Tables, @nospecialize(signature)) =
    @guarded tables.gaps "names" "(unknown signature)" call_text(signature)

"""
Return a method's name. Julia names the body of a constructor with keywords `_#12`, and this gives `#Type#12` for
it.
"""
function method_name(method::Method)
    name, items = shown_name(method.name, method), parameters(method.sig)
    at = Int(method.nkw) + 2
    (startswith(name, "_#") || startswith(name, "#_#")) && at <= length(items) || return name
    callee = Base.unwrap_unionall(items[at])
    Base.isType(callee) && (callee = Base.unwrap_unionall(type_parameter(callee)))
    return callee isa DataType ? "#" * shown_name(callee.name.name, callee.name) * name[(findlast('#', name)::Int):end] : name
end

"""
Return the names of a method's arguments, after the function itself. One to which the author gave no name is
empty.
"""
function argument_names(method::Method)
    names, found = Base.method_argnames(method)::Vector{Symbol}, String[]
    for i in 2:length(names)
        push!(found, '#' in String(names[i]) ? "" : shown_name(names[i], method))
    end
    return found
end

"Return whether a value of this type could be of more than one type at run time."
is_abstract(@nospecialize(type)) =
    type !== Union{} && (type isa Core.TypeofVararg || !Base.isdispatchtuple(Core.apply_type(Tuple, type)))

"Return the positions of the arguments whose types are abstract. The function itself is at 0."
function abstract_arguments(@nospecialize(signature))
    items, found = parameters(signature), Int[]
    for i in 1:(Base.isdispatchtuple(signature) ? 0 : length(items))
        is_abstract(items[i]) && push!(found, i - 1)
    end
    return found
end

function method_row!(tables::Tables, method::Method)
    row!(tables.methods, method) do
        package = package_of(tables.packages, method.module)
        owners = @guarded tables.gaps "piracy" nothing rightful_owners(
            tables.packages,
            method
        )::Union{Nothing,Vector{String}}
        json_array([
            json(method_name(method)), json(module_text(method.module)), json(package - 1),
            json(relative_path(tables.packages, package, method.file)), json(Int(method.line)),
            json(signature_text(tables, method.sig)), json(owners !== nothing),
            json(moment(tables.recording, method.primary_world)), json(removal(tables.recording, method)),
            json(something(owners, String[])), json(argument_names(method))])
    end
end

instance_row!(tables::Tables, instance::MethodInstance) =
    row!(() -> instance_json!(tables, instance), tables.instances, instance)

function instance_json!(tables::Tables, instance::MethodInstance)
    method = instance.def
    code = invalidated_code(tables, instance)
    image = image_owner(tables.packages, code === nothing ? instance : code)
    is_loss = code !== nothing && !is_ours(tables.packages, instance, code)
    return json_array([
        json(method isa Method ? method_row!(tables, method) : nothing),
        json(method isa Method ? signature_text(tables, instance.specTypes) : "top-level scope"),
        json(image === nothing ? nothing : image - 1), json(is_loss),
        json(abstract_arguments(instance.specTypes))])
end

code_row!(tables::Tables, code::CodeInstance) =
    row!(() -> json(instance_row!(tables, instance_of(code))), tables.codes, code)

"""
Return the row of a type. The type comes in a `Ref`, since a closure over the type itself would be compiled anew
for each one.
"""
type_row!(tables::Tables, type::Base.RefValue{Any}) =
    row!(() -> json(signature_text(tables, type[])), tables.types, type[])

"Return the binding that `x` is, or that it is a past partition of."
function binding_of!(tables::Tables, @nospecialize(x))
    is_partition(x) || return x
    isempty(tables.partitions) && @guarded tables.gaps "globals" nothing index_partitions!(tables.partitions)
    return get(tables.partitions, x, x)
end

function binding_row!(tables::Tables, @nospecialize(x))
    binding = binding_of!(tables, x)
    row!(tables.bindings, binding) do
        is_binding(binding) ||
            return json_array([json("(unnamed global)"), json("Main"), json(MAIN - 1), json(true)])
        name = getfield(binding, :globalref)::GlobalRef
        json_array([json(shown_name(name.name, binding)), json(module_text(name.mod)),
            json(package_of(tables.packages, name.mod) - 1),
            json(@guarded tables.gaps "globals" true was_redefined(binding)::Bool)])
    end
end

"""
Return the row of a list of methods. Equal lists share a row, since Julia 1.12 logs a fresh copy for every caller.
"""
function list_row!(tables::Tables, methods::Vector{Method})
    function equal_row()
        text = json(Int[method_row!(tables, method) for method in methods])
        return row!(() -> text, tables.lists, text)
    end
    return length(methods) < 16 ? equal_row() : get!(equal_row, tables.shared_lists, methods)
end

"Return the kind and the value of a log's entry. capture/schema.py lists the kinds."
function reference!(tables::Tables, @nospecialize(x))::Tuple{Char,Int}
    x isa MethodInstance && return ('i', instance_row!(tables, x))
    x isa Int32 && return ('n', Int(x))
    x isa Int && return ('n', x)
    x isa String && return ('s', row!(() -> json(x), tables.texts, x))
    x isa Method && return ('m', method_row!(tables, x))
    x isa CodeInstance && return ('c', code_row!(tables, x))
    x isa Type && return ('t', type_row!(tables, Ref{Any}(x)))
    x isa Vector{Any} && return ('l', list_row!(tables, methods_in(x)))
    (is_binding(x) || is_partition(x)) && return ('b', binding_row!(tables, x))
    x === nothing && return ('0', 0)
    text = type_text(typeof(x))
    return ('?', row!(() -> json(text), tables.texts, text))
end

function log_json!(tables::Tables, log::Vector{Any})
    kinds, values = IOBuffer(), Int[]
    for i in 1:length(log)
        kind, value = reference!(tables, isassigned(log, i) ? log[i] : nothing)
        write(kinds, kind)
        push!(values, value)
    end
    return json_object(["kinds" => json(String(take!(kinds))), "values" => json(values)])
end

"Write, for each method in a `method_globalref` record, the globals that changed."
function globals_json!(tables::Tables, logs::Logs)
    rows = Table()
    for method in logs.reading_globals
        row!(rows, method) do
            json_array([
                json(method_row!(tables, method)),
                json(Int[binding_row!(tables, binding) for binding in redefined_globals(method)])
            ])
        end
    end
    return json_array(rows.rows)
end
