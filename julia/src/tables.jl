# Describe each object once. The logs then hold only references into these tables.

"Rows of JSON, and the zero-based row of each object."
struct Table
    rows::Vector{String}
    index::IdDict{Any,Int}
end
Table() = Table(String[], IdDict{Any,Int}())

function row!(describe::F, table::Table, @nospecialize(key)) where {F}
    at = get(table.index, key, -1)
    at >= 0 && return at
    at = table.index[key] = length(table.rows)
    push!(table.rows, "")  # taken first: `describe` may add further rows
    table.rows[at + 1] = describe()::String
    return at
end

struct Tables
    recording::Recording
    packages::Packages
    methods::Table
    instances::Table
    codes::Table
    types::Table
    bindings::Table
    lists::Table
    texts::Table
    partitions::IdDict{Any,Any}
    rejected::IdDict{MethodInstance,CodeInstance}
end

function Tables(recording::Recording)
    rejected = IdDict{MethodInstance,CodeInstance}()
    log = recording.logedges
    for i in 2:length(log)
        code = log[i - 1]
        log[i] === "verify_methods" && code isa CodeInstance && has_code(code) && get!(rejected, instance_of(code), code)
    end
    return Tables(recording, Packages(), Table(), Table(), Table(), Table(), Table(), Table(), Table(), IdDict{Any,Any}(), rejected)
end

"The code that the recording took from `instance`, or `nothing`."
function lost_code(tables::Tables, instance::MethodInstance)
    dropped = dropped_code(instance, tables.recording)
    dropped === nothing || return dropped
    return haskey(tables.rejected, instance) ? tables.rejected[instance] : rejected_code(instance, tables.recording)
end

had_code(tables::Tables, instance::MethodInstance) = lost_code(tables, instance) !== nothing

"Julia names the body of a constructor with keywords `_#12`: give it its type's name, `#Type#12`."
function method_name(method::Method)
    name, items = String(method.name), parameters(method.sig)
    at = Int(method.nkw) + 2
    (startswith(name, "_#") || startswith(name, "#_#")) && at <= length(items) || return name
    callee = Base.unwrap_unionall(items[at])
    callee isa DataType && Base.isType(callee) && (callee = Base.unwrap_unionall(callee.parameters[1]))
    return callee isa DataType ? "#" * String(callee.name.name) * name[(findlast('#', name)::Int):end] : name
end

function method_row!(tables::Tables, method::Method)
    row!(tables.methods, method) do
        package = owner(tables.packages, method.module)
        json_array([
            json(method_name(method)), json(module_text(method.module)), json(package - 1),
            json(relative_path(tables.packages, package, method.file)), json(Int(method.line)),
            json(call_text(method.sig)), json(is_piracy(tables.packages, method))])
    end
end

function instance_row!(tables::Tables, instance::MethodInstance)
    row!(tables.instances, instance) do
        method = instance.def
        code = lost_code(tables, instance)
        image = image_owner(tables.packages, code === nothing ? instance : code)
        # With `using SnoopCollapse` first, our own code can be hit too. It is not the user's loss.
        ours = image == owner(tables.packages, SnoopCollapse)
        json_array([
            json(method isa Method ? method_row!(tables, method) : nothing),
            json(method isa Method ? call_text(instance.specTypes) : "top-level scope"),
            json(image === nothing ? nothing : image - 1), json(!ours && code !== nothing)])
    end
end

code_row!(tables::Tables, code::CodeInstance) = row!(() -> json(instance_row!(tables, instance_of(code))), tables.codes, code)

"The type comes boxed: a closure over the type itself would be compiled anew for each one."
type_row!(tables::Tables, type::Base.RefValue{Any}) = row!(() -> json(call_text(type[])), tables.types, type[])

function binding_row!(tables::Tables, @nospecialize(binding))
    if is_partition(binding)
        isempty(tables.partitions) && index_partitions!(tables.partitions)
        binding = get(tables.partitions, binding, binding)
    end
    row!(tables.bindings, binding) do
        is_binding(binding) || return json_array([json("(unnamed global)"), json("Main"), json(MAIN - 1), json(true)])
        name = getfield(binding, :globalref)::GlobalRef
        json_array([json(String(name.name)), json(module_text(name.mod)),
                    json(owner(tables.packages, name.mod) - 1), json(was_redefined(binding)::Bool)])
    end
end

"Equal lists of methods share a row: Julia 1.12 logs a fresh copy for every caller."
function list_row!(tables::Tables, items::Vector{Any})
    rows = Int[]
    for item in items
        item isa Core.MethodMatch && (item = item.method)
        item isa Method && push!(rows, method_row!(tables, item))
    end
    text = json(rows)
    return row!(() -> text, tables.lists, text)
end

"A log entry as its kind and its value. docs/formats.md lists the kinds."
function reference!(tables::Tables, @nospecialize(x))::Tuple{Char,Int}
    x isa MethodInstance && return ('i', instance_row!(tables, x))
    x isa Int32 && return ('n', Int(x))
    x isa Int && return ('n', x)
    x isa String && return ('s', row!(() -> json(x), tables.texts, x))
    x isa Method && return ('m', method_row!(tables, x))
    x isa CodeInstance && return ('c', code_row!(tables, x))
    x isa Type && return ('t', type_row!(tables, Ref{Any}(x)))
    x isa Vector{Any} && return ('l', list_row!(tables, x))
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

"For each method in a `method_globalref` record, the globals that changed."
function globals_json!(tables::Tables)
    rows, log = Table(), tables.recording.logedges
    for i in 2:length(log)
        method = log[i - 1]
        log[i] === "method_globalref" && method isa Method && row!(rows, method) do
            json_array([json(method_row!(tables, method)),
                        json(Int[binding_row!(tables, binding) for binding in redefined_globals(method)])])
        end
    end
    return json_array(rows.rows)
end
