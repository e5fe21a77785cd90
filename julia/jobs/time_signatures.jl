# Load a script's packages, and write how long each of the `signatures` then takes to compile.
module SnoopCollapseTimeSignatures
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/clock.jl")
include("../shared/replay.jl")

# The signatures also name packages that are not direct dependencies.
module Loaded end

function seconds(text)
    try
        signature = Core.eval(Loaded, Meta.parse(text))
        return seconds_of(() -> precompile(signature))
    catch  # it names what the script made
        return 0.0
    end
end

attempt() do
    replay_loads(load_as_script, requested_loads())
    for mod in Base.loaded_modules_array()
        Base.invokelatest(isdefined, Loaded, nameof(mod)) || Core.eval(Loaded, :(const $(nameof(mod)) = $mod))
    end
    reply(Any[Base.invokelatest(seconds, text) for text in listed("signatures")])
end
exit()  # before Julia calls a `main` that a package exports

end
