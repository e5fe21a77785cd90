# Find the line of the user's own code that led to something being compiled. Its text may hold a secret, and is
# left out.

"Return the top-level line that was running when a frame was compiled, or 0."
function statement_of(run::FirstRun, i::Int)
    for at in (length(run.statements) - 1):-2:1
        run.statements[at + 1] < run.frames[i].position && return run.statements[at]
    end
    return 0
end

function refers_to(@nospecialize(code), name::Symbol)::Bool
    code isa GlobalRef && return code.name === name
    code isa QuoteNode && return code.value === name
    return code isa Expr && any(i -> refers_to(code.args[i], name), 1:length(code.args))
end

"Return the file and the line at which a method of the user's names a function, or `nothing`."
function place_naming(instance::MethodInstance, name::Symbol)
    method = instance.def
    (method isa Method && Base.moduleroot(method.module) === Main && !isdefined(method, :generator)) || return nothing
    source = Base.uncompressed_ast(method)::Core.CodeInfo
    at = findfirst(i -> refers_to(source.code[i], name), 1:length(source.code))
    return at === nothing ? nothing : location(Inferred(instance, method, source, IdDict{Any,Any}()), at)
end

"""
Return as JSON the user's line that led to a frame.

That is the call in a function of the user's which is above the frame, or which the same statement compiled.
Failing that, it is the statement.
"""
function user_line_json(run::FirstRun, i::Int)
    call, statement = run.outermost[i], statement_of(run, i)
    callers = Int[]
    while (i = run.frames[i].parent) > 0
        push!(callers, i)
    end
    append!(callers, Int[j for j in 1:length(run.frames) if run.outermost[j] == 0 && statement_of(run, j) == statement])
    for caller in callers
        place = place_naming(run.frames[caller].instance, written_name(method_at(run, call)))
        place === nothing && continue
        return json_array([json("Main"), json(basename(String(place[1]))), json(place[2]), "null"])
    end
    return statement == 0 ? "null" : json_array([json("Main"), json(run.name), json(statement), "null"])
end
