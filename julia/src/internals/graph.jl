# Include the file that builds the whole graph on this Julia.

include(HAS_EDGES ? "edges.jl" : "backedges.jl")
