# A second opinion on Julia 1.12, for a recording made with both logs on. It shares nothing with the
# recorder: it finds code through the logs and the method caches, never in an image's memory, and
# it asks Julia's own lookup whether a call still meets the methods that it was compiled with.
module Witness

using Core: CodeInstance, MethodInstance
using ..Oracle: cached_code, every_method, instance_of

const BINDINGS = isdefined(Base, :ReinferUtils) ? Base.ReinferUtils : Base

method_of(x) = x isa Method ? x : x isa CodeInstance ? instance_of(x).def : x.def

"The instances that the logs name and that held code."
function logged(recording)
    found = Base.IdSet{MethodInstance}()
    named = Base.IdSet{Any}(recording.logmeths[i] for i in 1:(length(recording.logmeths) - 1) if recording.logmeths[i + 1] isa Int32)
    for method in every_method(), code in cached_code(method)
        was_dropped = code.min_world <= code.max_world && recording.first_world <= code.max_world < recording.last_world
        was_dropped && instance_of(code) in named && push!(found, instance_of(code))
    end
    for i in 2:length(recording.logedges)
        code = recording.logedges[i - 1]
        recording.logedges[i] === "verify_methods" && isdefined(code, :debuginfo) && push!(found, instance_of(code))
    end
    return found
end

function differs(signature, expected, world)
    met = Base._methods_by_ftype(signature, nothing, length(expected) + 1, world)
    return met === nothing || Base.IdSet{Any}(match.method for match in met) != Base.IdSet{Any}(map(method_of, expected))
end

function has_broken_call(code, world)
    edges, i = collect(code.edges), 1
    while i <= length(edges)
        edge = edges[i]
        if edge isa Int
            differs(edges[i + 1], edges[(i + 2):(i + 1 + abs(edge))], world) && return true
            i += 1 + abs(edge)
        elseif edge isa CodeInstance || edge isa MethodInstance
            differs((edge isa CodeInstance ? instance_of(edge) : edge).specTypes, Any[edge], world) && return true
        elseif edge isa Core.Binding
            BINDINGS.binding_was_invalidated(edge) && return true
        elseif edge isa Type
            callee = edges[i += 1]
            callee isa Core.MethodTable || ccall(:jl_gf_invoke_lookup, Any, (Any, Any, UInt), edge, nothing, world) === method_of(callee) || return true
        end
        i += 1
    end
    return false
end

"The instances with code that is not valid, and that has a broken call or a path to one."
function with_a_path(recording)
    world = recording.last_world
    is_unusable(code) = code isa CodeInstance && code.max_world < world && isdefined(code, :edges)
    codes = Base.IdSet{CodeInstance}(code for code in recording.logedges if is_unusable(code))
    foreach(method -> union!(codes, filter(is_unusable, cached_code(method))), every_method())
    pending, callers = collect(codes), IdDict{Any,Vector{CodeInstance}}()
    for code in pending, callee in collect(code.edges)
        callee isa MethodInstance || is_unusable(callee) || continue
        push!(get!(() -> CodeInstance[], callers, callee), code)
        callee isa CodeInstance && !(callee in codes) && (push!(codes, callee); push!(pending, callee))
    end
    found = filter(code -> has_broken_call(code, world), pending)
    seen = Base.IdSet{CodeInstance}(found)
    for code in found, key in (code, instance_of(code)), caller in get(callers, key, CodeInstance[])
        caller in seen || (push!(seen, caller); push!(found, caller))
    end
    return Base.IdSet{MethodInstance}(instance_of(code) for code in found)
end

end
