# Where the pieces of the whole graph come from.

include(HAS_EDGES ? "edges.jl" : "backedges.jl")
