using Tiny
include("login.jl")
println(Tiny.apply(abs, [-1, length(PASSWORD)]))
