# Written by `snoopcollapse heal`.
module __NAME__

using PrecompileTools

__LOADING__

# A session's own code is compiled for this CPU. Code for another may round differently, so none is cached for one.
const IS_FOR_THIS_CPU = !haskey(ENV, "JULIA_CPU_TARGET") || ENV["JULIA_CPU_TARGET"] == "native"
IS_FOR_THIS_CPU || @warn "__NAME__ caches nothing, as it precompiled with JULIA_CPU_TARGET set. Run `snoopcollapse heal` again."
IS_FOR_THIS_CPU && include("cached.jl")

end
