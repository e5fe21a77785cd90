# Find the line at which a method calls another, from the caller's lowered code. Inference would find it in more
# cases, but takes too long for every call in every tree.

"Return the name of a function's or a constructor's type, which is the same under each of its aliases."
function type_name(@nospecialize(callee))
    callee = Base.unwrap_unionall(callee)
    Base.isType(callee) && (callee = Base.unwrap_unionall(type_parameter(callee)))
    return callee isa DataType ? callee.name.name : nothing
end

"Return the `type_name` of the function that an instance is called as."
function called_as(instance::MethodInstance)
    items = parameters(instance.specTypes)
    isempty(items) && return nothing
    return type_name(items[1] === typeof(Core.kwcall) && length(items) >= 3 ? items[3] : items[1])
end

function add_mentions!(found::IdDict{Symbol,Vector{Int}}, @nospecialize(code), statement::Int)
    mention(name::Symbol) = push!(get!(() -> Int[], found, name), statement)
    if code isa GlobalRef && isdefined(code.mod, code.name) && isconst(code.mod, code.name) &&
       !Base.isdeprecated(code.mod, code.name)
        name = type_name(Core.Typeof(getglobal(code.mod, code.name)))
        name isa Symbol && mention(name)
    elseif code isa Expr
        parts = code.args
        # `Module.name` is a call of `getproperty`.
        if length(parts) == 3 && parts[3] isa QuoteNode && (name = (parts[3]::QuoteNode).value) isa Symbol
            mention(name), mention(Symbol("#" * String(name)))
        end
        for i in 1:length(parts)
            add_mentions!(found, parts[i], statement)
        end
    end
    return nothing
end

"A method's lowered code, with the statements in it that name each function, by the function's `type_name`."
struct LoweredCode
    code::Inferred
    statements::IdDict{Symbol,Vector{Int}}
end

function LoweredCode(instance::MethodInstance, method::Method)
    source, found = Base.uncompressed_ir(method)::Core.CodeInfo, IdDict{Symbol,Vector{Int}}()
    for i in 1:length(source.code)
        add_mentions!(found, source.code[i], i)
    end
    return LoweredCode(Inferred(instance, method, source, IdDict{Any,Any}()), found)
end

"Return the lines of a method that name a function. Only lines in the method's own file count."
function lines_naming(lowered::LoweredCode, name::Symbol)
    lines = Int[]
    for statement in get(() -> Int[], lowered.statements, name)
        place = location(lowered.code, statement)
        place === nothing || place[1] !== lowered.code.method.file || place[2] in lines || push!(lines, place[2])
    end
    return lines
end

"""
Write, for each two methods of which one calls the other, the lines that make the call. capture/schema.py
describes the rows, as `CallLines`.
"""
function call_lines_json!(draft::Draft, graph::Graph)
    tables, rows, done = draft.tables, String[], Set{Tuple{Int,Int}}()
    read = IdDict{Method,LoweredCode}()
    for node in graph.nodes, caller in node.callers
        callee, method = node.instance.def, caller.instance.def
        (callee isa Method && method isa Method && isdefined(method, :source) && method.source !== nothing) || continue
        pair = (method_row!(tables, method), method_row!(tables, callee))
        pair in done && continue
        push!(done, pair)
        name = called_as(node.instance)
        name isa Symbol || continue
        lines = lines_naming(get!(() -> LoweredCode(caller.instance, method), read, method), name)
        isempty(lines) || push!(rows, json_array([
            json(pair[1]), json(pair[2]), json(lines), json(source_line!(draft.sources, method.file, lines[1]))]))
    end
    return json_array(rows)
end
