# Time Julia's start and the loading of packages, with nothing being recorded. Those that are `named`
# come first, and then the `loads` of a script or a workload.
const SNOOPCOLLAPSE_STARTED = time()

module SnoopCollapseImports
include("../shared/interpreted.jl")
include("../shared/load.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/clock.jl")
include("../shared/replay.jl")
include("../src/internals/hook.jl")
include("../src/internals/time_imports.jl")

# This has each package's name and the time, before and after the callbacks that Julia runs once it has loaded.
const CALLBACKS = Any[]
note_time(id) = push!(push!(CALLBACKS, id.name), time_ns())

function before_callbacks(id)
    Base.package_callbacks[end] === note_time || push!(Base.package_callbacks, note_time)
    return note_time(id)
end

function callback_seconds()
    began, seconds = Dict{String,Any}(), Dict{String,Any}()
    for i in 1:2:length(CALLBACKS)
        name, now = CALLBACKS[i], CALLBACKS[i + 1]
        seconds[name] = (now - get!(began, name, now)) / 1e9
    end
    return seconds
end

# Load the packages, and return the seconds and the packages that were asked for. The load path stays as it was
# for the last package.
function load_all()
    seconds, names, load_path = 0.0, String[], copy(LOAD_PATH)
    function timed(load, package)
        local loaded
        seconds += seconds_of(() -> loaded = load(package))
        push!(names, String(nameof(loaded)))
        load_path = copy(LOAD_PATH)
    end
    foreach(name -> timed(name -> Base.require(Main, name), Symbol(name)), listed("named"))
    replay_loads(id -> timed(load_as_script, id), requested_loads())
    append!(empty!(LOAD_PATH), load_path)
    return seconds, names
end

attempt() do
    redirect_stdout(open(joinpath(folder, "imports"), "w"))
    redirect_stderr(open(joinpath(folder, "warnings"), "a"))
    time_imports()
    pushfirst!(Base.package_callbacks, before_callbacks)
    inferred = list_inferred()
    seconds, roots = load_all()
    inferred = copy(inferred)
    foreach(flush, (stdout, stderr))
    printed, callbacks, started = setting("imports"), callback_seconds(), Main.SNOOPCOLLAPSE_STARTED
    packages = Json(call_recorder(:loaded_json, roots, setting("warnings"), inferred, started))
    reply((; started, seconds, printed, callbacks, roots, packages))
end
exit()  # before Julia calls a `main` that a package exports

end
