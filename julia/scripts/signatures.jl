# From what --trace-compile has written, the signatures that a package could precompile.
#
# The trace names only where the compiler was entered. A function of the workload's own does not
# exist in another process, so it stands for what it calls.
module Signatures

module Names end

for mod in Base.loaded_modules_array()
    isdefined(Names, nameof(mod)) || Core.eval(Names, :(const $(nameof(mod)) = $mod))
end

is_local(text) = occursin(r"(?<![\w.])Main\.", text)

function callees(signature)
    found = Any[]
    for (code, _) in Base.code_typed_by_type(signature), statement in (code isa Core.CodeInfo ? code.code : ())
        Meta.isexpr(statement, :invoke) || continue
        callee = statement.args[1]
        push!(found, (callee isa Core.CodeInstance ? callee.def : callee).specTypes)
    end
    return found
end

function portable(trace)
    texts, pending = String[], Any[]
    for line in readlines(trace)
        found = match(r"precompile\((.*)\)(?: # \w+)?$", line)
        (found === nothing || occursin("Main.SnoopCollapse", line)) && continue
        is_local(line) ? try push!(pending, Core.eval(Names, Meta.parse(found[1]))) catch end : push!(texts, found[1])
    end
    for signature in pending, callee in try callees(signature) catch; () end
        text = sprint(show, callee; context = :module => nothing)
        is_local(text) ? any(other -> other === callee, pending) || push!(pending, callee) : push!(texts, text)
    end
    return filter(text -> !occursin('\n', text), unique(texts))
end

const request = parentmodule(@__MODULE__)
write(joinpath(request.folder, "signatures"), join(portable(request.setting("trace")), "\n"))

end
