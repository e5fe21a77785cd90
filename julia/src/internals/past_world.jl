# Make a world in which the rejected code is valid, for inference alone. This is for Julia 1.12 and later.
#
# Code that was rejected has never been valid here. Inferring it again would infer all its invalidated callees
# again, among methods that it never knew, which is slow and gives other types. Instead its callees' results are
# copied into a world in which nothing ever runs, and its invalidated calls are given the answers that they were
# compiled with.

"""
Make a new world in which a copy of each rejected `CodeInstance` is valid, and return its number.

Return `nothing` on a Julia whose code does not list its calls.
"""
function validate_in_past_world!(interpreters::Interpreters, graph::Graph)
    HAS_EDGES || return nothing
    world = next_world()
    next_world()  # so that it is past before anything can run in it
    interpreter = interpreter!(interpreters, world)
    seen, answered = IdDict{Any,Any}(), IdDict{Any,Any}()
    pending = CodeInstance[node.code::CodeInstance for node in graph.nodes if came_loaded(node)]
    foreach(code -> seen[code] = nothing, pending)
    copied = IdDict{Any,Any}()
    while !isempty(pending)
        code = pop!(pending)
        if has_code(code) && code.owner === nothing && !haskey(copied, code.def)
            copied[code.def] = nothing
            insert_copy!(code, world)
        end
        for i in 1:length(code.edges)
            callee = code.edges[i]
            callee isa CodeInstance && callee.max_world < world && !haskey(seen, callee) &&
                (seen[callee] = nothing; push!(pending, callee))
        end
    end
    for node in graph.nodes
        came_loaded(node) && !isempty(node.broken) &&
            answer_as_compiled!(interpreter, node.code::CodeInstance, answered, world)
    end
    return world
end

"""
Put a copy of `code` into Julia's cache, valid in `world` alone.

The copy needs the edges too, since compressed code refers to its callees by their positions there.
"""
function insert_copy!(code::CodeInstance, world::UInt)
    is_constant = isdefined(code, :rettype_const)
    copy = CodeInstance(instance_of(code), nothing, code.rettype, code.exctype,
        is_constant ? code.rettype_const : nothing,
        isdefined(code, :inferred) ? code.inferred : nothing, Int32(is_constant ? 2 : 0), world, world,
        code.ipo_purity_bits, code.analysis_results, code.debuginfo, code.edges)
    return ccall(:jl_mi_cache_insert, Cvoid, (Any, Any), instance_of(code), copy)
end

function answer_as_compiled!(
    @nospecialize(interpreter),
    code::CodeInstance,
    answered::IdDict{Any,Any},
    world::UInt
)
    Compiler, cache = Core.Compiler, (interpreter::Core.Compiler.NativeInterpreter).method_table.cache
    each_edge(code) do kind, edge, targets, open
        signature = edge_signature(edge[])
        (kind !== :call || haskey(answered, signature)) && return
        answered[signature] = nothing
        matches = Any[]
        for target in targets
            method = method_of(as_instance(target))
            overlap = ccall(
                :jl_type_intersection_with_env,
                Any,
                (Any, Any),
                signature,
                method.sig
            )::Core.SimpleVector
            push!(
                matches,
                Core.MethodMatch(
                    overlap[1],
                    overlap[2]::Core.SimpleVector,
                    method,
                    subtype(signature, method.sig)
                )
            )
        end
        answer = Compiler.MethodLookupResult(matches, Compiler.WorldRange(world, world), false)
        for limit in max(length(matches), 1):4
            cache[Compiler.MethodMatchKey(signature, limit)] = answer
        end
    end
end
