# Which of the `symbols` do Julia and the script's packages have? Any other came from the script or from its
# data.
module SnoopCollapseSymbols
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/replay.jl")
include("../src/internals/symbols.jl")

attempt() do
    replay_loads(load_as_script, joinpath(folder, "loads"))
    reply(filter(is_interned, listed("symbols")))
end
exit()  # before Julia calls a `main` that a package exports

end
