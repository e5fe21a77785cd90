# Find what lowered code does with its variables. Julia has expanded every macro by then, and made every jump
# plain.

"The variables of one name in a method and its closures."
mutable struct Variable
    slots::Int
    boxes::Int
    captures::Int
    # Whether it is boxed, and may be assigned once a closure holds it.
    shared::Bool
    # Whether it may be read before it is assigned.
    undefined::Bool
    # Whether a `let` copy of it is assigned again.
    reassigned::Bool
end

variable!(found::Dict{Symbol,Variable}, name::Symbol) =
    get!(() -> Variable(0, 0, 0, false, false, false), found, name)

"""
Return the lowered code of a method, of its closures, and of its body if it has keywords. Each comes with its
number of arguments.
"""
function bodies(method::Method)
    methods, found = Method[method], Pair{Core.CodeInfo,Int}[]
    for current in methods
        (isdefined(current, :source) && current.source !== nothing) || continue
        push!(found, Base.uncompressed_ir(current)::Core.CodeInfo => Int(current.nargs))
        for name in operands!(Any[], Expr(:block, found[end].first.code...))
            value = name isa GlobalRef && startswith(String(name.name), '#') ? resolved(name) : nothing
            (value isa Type || value isa Function) || continue
            type = value isa Type ? value : typeof(value)
            for call in Any[Tuple{type,Vararg{Any}}, Tuple{typeof(Core.kwcall),Any,type,Vararg{Any}}]
                for inner in something(matching_methods(call, Base.get_world_counter(), -1, true), Method[])
                    inner.module === method.module && !among(inner, methods) && push!(methods, inner)
                end
            end
        end
    end
    return found
end

"Return, for each statement, those that can run next. Anything inside a `try` can go to its `catch`."
function successors(code::Vector{Any})
    next = Vector{Int}[Int[] for _ in code]
    for i in 1:length(code)
        statement = code[i]
        statement isa Core.GotoNode ? push!(next[i], statement.label) :
        statement isa Core.ReturnNode || i == length(code) || push!(next[i], i + 1)
        statement isa Core.GotoIfNot && push!(next[i], statement.dest)
        foreach(inside -> push!(next[inside], catch_target(statement)), i:(catch_target(statement) - 1))
    end
    return next
end

"Return the statements that can run from one of `start` on, without passing one that `stops`."
function reachable(stops::F, next::Vector{Vector{Int}}, start::Vector{Int}) where {F}
    seen, pending = BitSet(), copy(start)
    while !isempty(pending)
        at = pop!(pending)
        at in seen || (push!(seen, at); stops(at) || append!(pending, next[at]))
    end
    return seen
end

function note_variables!(found::Dict{Symbol,Variable}, source::Core.CodeInfo, arguments::Int)
    code, next = source.code, successors(source.code)
    origin(@nospecialize(x)) = x isa Core.SSAValue ? origin(right_side(code[x.id])) : x
    target(i::Int) = code[i] isa Expr && code[i].head === :(=) ? slot_number(code[i].args[1]) : 0
    function arguments_of(@nospecialize(x), @nospecialize(callee))
        x = origin(right_side(x))
        return x isa Expr && x.head === :call && resolved(origin(x.args[1])) === callee ? x.args[2:end] :
               nothing
    end
    # A closure writes to a box that it holds in a field of the variable's name.
    written = Any[
        (
            given = code[i] isa Expr ? arguments_of(code[i], setfield!) : nothing;
            given === nothing ? nothing : origin(given[1])
        ) for i in 1:length(code)
    ]
    for box in written
        field = box isa Expr ? arguments_of(box, getfield) : nothing
        field !== nothing && field[2] isa QuoteNode && field[2].value isa Symbol &&
            (variable!(found, field[2].value).shared = true)
    end
    for (slot, name) in enumerate(source.slotnames)
        variable, writes = variable!(found, name), Int[i for i in 1:length(code) if target(i) == slot]
        variable.slots += 1
        made = Int[i for i in writes if arguments_of(code[i], Core.Box) !== nothing]
        uses(i::Int) = any(x -> slot_number(x) == slot, operands!(Any[], code[i]))
        if isempty(made)
            cleared = Int[i for i in 1:length(code) if code[i] isa Core.NewvarNode && code[i].slot.id == slot]
            variable.undefined |= any(
                uses,
                reachable(i -> target(i) == slot, next, slot > arguments ? push!(cleared, 1) : cleared)
            )
            copies(i::Int) = (
                from = slot_number(origin(right_side(code[i])));
                from > arguments && from != slot && source.slotnames[from] === name
            )
            variable.reassigned |= length(writes) > 1 && any(copies, writes)
            continue
        end
        holds(i::Int) = (
            local closure = right_side(code[i]);
            closure isa Expr && closure.head in (:new, :new_opaque_closure) &&
                any(x -> slot_number(origin(x)) == slot, closure.args)
        )
        captures = Int[i for i in 1:length(code) if holds(i)]
        variable.boxes += 1
        variable.captures += length(captures)
        variable.shared |=
            any(i -> slot_number(written[i]) == slot, reachable(i -> target(i) == slot, next, captures))
    end
    return found
end

"Return as JSON the variables of a method, and the globals of its module that it names and that are not constant."
function variables_json(method::Method)
    found, globals = Dict{Symbol,Variable}(), Set{String}()
    for (source, arguments) in bodies(method)
        note_variables!(found, source, arguments)
        for name in operands!(Any[], Expr(:block, source.code...))
            name isa GlobalRef && name.mod === method.module && !isconst(name.mod, name.name) &&
                push!(globals, String(name.name))
        end
    end
    rows = Pair{String,String}[
        String(name) => json_array([
            json(v.slots),
            json(v.boxes),
            json(v.captures),
            json(v.shared),
            json(v.undefined),
            json(v.reassigned)
        ])
        for (name, v) in found if Base.isidentifier(name)
    ]
    return json_object(rows), json(sort!(collect(globals)))
end
