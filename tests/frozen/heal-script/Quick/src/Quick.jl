# Written by `snoopcollapse heal`.
module Quick

module Packages
import Tiny
end

include("script/plan.jl")
include("script/as_main.jl")
include("script/statements.jl")
include("script/closures.jl")
include("script/cached.jl")

end
