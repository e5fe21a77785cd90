# Time Julia's start and the loading of packages, with nothing being recorded. Those that are `named`
# come first, and then the `loads` of a script or a workload.
const SNOOPCOLLAPSE_STARTED = time()

module SnoopCollapseImports
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "..", "shared", "request.jl"))
include(joinpath(@__DIR__, "..", "shared", "reply.jl"))
include(joinpath(@__DIR__, "..", "shared", "replay.jl"))
include(joinpath(@__DIR__, "..", "src", "internals", "time_imports.jl"))

function load_all()
    nanoseconds = UInt64(0)
    function timed(load, package)
        began = time_ns()
        load(package)
        nanoseconds += time_ns() - began
    end
    foreach(name -> timed(name -> Base.require(Main, name), Symbol(name)), listed("named"))
    replay_loads(id -> timed(load_as_script, id), joinpath(folder, "loads"))
    return nanoseconds / 1e9
end

attempt() do
    redirect_stdout(open(joinpath(folder, "imports"), "w"))
    time_imports()
    seconds = load_all()
    flush(stdout)
    reply((;
        started = Main.SNOOPCOLLAPSE_STARTED,
        seconds,
        printed = read(joinpath(folder, "imports"), String)
    ))
end
exit()  # before Julia calls a `main` that a package exports

end
