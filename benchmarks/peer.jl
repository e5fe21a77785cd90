# julia peer.jl MODE PKG...: load the packages plainly, with Julia's logs on, or under SnoopCompile.
const MODE = ARGS[1]
const LOAD = Expr(:toplevel, (Expr(:using, Expr(:., Symbol(name))) for name in ARGS[2:end])...)

if MODE == "plain"
    eval(LOAD)
elseif MODE == "logged"
    include(joinpath(@__DIR__, "..", "julia", "src", "hook.jl"))
    recording = start()
    eval(LOAD)
    stop(recording, nothing)
else
    using SnoopCompileCore
    snoop = isdefined(SnoopCompileCore, Symbol("@snoop_invalidations")) ? "@snoop_invalidations" : "@snoopr"
    invalidations = eval(Expr(:macrocall, Symbol(snoop), nothing, :(eval(LOAD))))
    using SnoopCompile  # not timed, to SnoopCompile's advantage
    println(stderr, "trees begin")
    # Bundling the methods of one record is its fastest mode, where it has it.
    bundles = any(method -> :consolidate in Base.kwarg_decl(method), methods(invalidation_trees))
    trees = bundles ? invalidation_trees(invalidations; consolidate = false) : invalidation_trees(invalidations)
    println(stderr, "printing begins")
    foreach(println, trees)
    flush(stdout)
    println(stderr, "printing ends")
end
