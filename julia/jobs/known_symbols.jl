# Which of the `symbols` do Julia and the script's packages have? Any other came from the script or from its
# data.
module SnoopCollapseSymbols
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "..", "shared", "request.jl"))
include(joinpath(@__DIR__, "..", "shared", "reply.jl"))
include(joinpath(@__DIR__, "..", "shared", "replay.jl"))
include(joinpath(@__DIR__, "..", "src", "internals", "symbols.jl"))

attempt() do
    replay_loads(load_as_script, joinpath(folder, "loads"))
    reply(filter(is_interned, listed("symbols")))
end
exit()  # before Julia calls a `main` that a package exports

end
