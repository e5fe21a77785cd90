# Written by `snoopcollapse heal`. This package is only compiled code: it adds no method and holds no data.
module __NAME__

module Packages
Base.Experimental.@compiler_options compile = min infer = false optimize = 0
include("loads.jl")
replay_loads(Base.require, eval(Meta.parse(read(ENV["SNOOPCOLLAPSE_LOADS"], String))))
end

include("precompile.jl")

end
