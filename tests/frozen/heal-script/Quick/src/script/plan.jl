const PLAN = (
    files = String[abspath(joinpath(@__DIR__, "../../../job.jl")), abspath(joinpath(@__DIR__, "../../../login.jl"))],
    globals = Symbol[],
    shadowing = Symbol[],
    steps = Any[
        (action = :load, names = Symbol[], type = nothing, waits = false),
        (action = :define, names = Symbol[Symbol("PASSWORD")], type = nothing, waits = false),
        (action = :evaluate, names = Symbol[], type = nothing, waits = false),
    ],
    closures = Pair{Symbol,String}[
    ],
)
