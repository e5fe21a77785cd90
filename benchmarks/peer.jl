# julia peer.jl MODE PKG...: load the packages plainly, or under SnoopCompile.
const MODE = ARGS[1]
const LOAD = Expr(:toplevel, (Expr(:using, Expr(:., Symbol(name))) for name in ARGS[2:end])...)

if MODE == "plain"
    eval(LOAD)
else
    println(stderr, "load begins")
    using SnoopCompileCore
    snoop = isdefined(SnoopCompileCore, Symbol("@snoop_invalidations")) ? "@snoop_invalidations" : "@snoopr"
    invalidations = eval(Expr(:macrocall, Symbol(snoop), nothing, :(eval(LOAD))))
    using SnoopCompile
    println(stderr, "trees begin")
    # Bundling the methods of one record is its fastest mode, where it has it.
    bundles = any(method -> :consolidate in Base.kwarg_decl(method), methods(invalidation_trees))
    trees = bundles ? invalidation_trees(invalidations; consolidate = false) : invalidation_trees(invalidations)
    println(stderr, "printing begins")
    foreach(println, trees)
    flush(stdout)
    println(stderr, "printing ends")
end
