# Record one request. Both engines run this file; SNOOPCOLLAPSE_REQUEST names the folder that holds
# the settings, one to a file, and receives the capture. If the packages have not been checked and one is not
# ready to load, it ends at once, so that another process can precompile them first.
#
# Whatever is compiled before the log is on can be invalidated and would be counted. So this module
# is interpreted, and the SnoopCollapse package is loaded only after the log is off.
module SnoopCollapseDriver
include("../shared/interpreted.jl")
include("../shared/including.jl")
include_what_loads("../src/internals/hook.jl")
include_what_loads("../src/internals/heap.jl")
include_what_loads("../src/record/evaluate.jl")
include("../shared/load.jl")
include("../shared/request.jl")
include("../shared/others.jl")

# These are the packages that were loaded before an audit's census.
const LOADED_BEFORE = String[]

const BALLAST = Any[]

# Run `action` with Base interpreted. Our own steps would otherwise compile some thirty small methods of Base.
# Those then stay interpreted, which a workload's time could show, so it is not done before a workload.
function uncompiled(action)
    setting("workload") === nothing || return action()
    interpret(Base)
    try
        return action()
    finally
        interpret(Base, false)
    end
end

function load_all(list, recording = nothing)
    for name in listed(list)
        uncompiled(() -> announce("load " * name))
        Base.cumulative_compile_timing(true)
        load(name)
        Base.cumulative_compile_timing(false)
        recording === nothing || uncompiled(() -> keep_on(recording, name))
    end
end

function finish(recording, problem)
    setting("workload") === nothing && interpret(Base)
    isempty(recording.ending) || return
    stop(recording, problem)
    compiled = Base.cumulative_compile_time_ns()[1]
    write(joinpath(folder, "compiled"), string(compiled))
    announce("capture")
    setting("others") === nothing || problem !== nothing ||
        attempt(() -> call_recorder(:write_audit, folder, LOADED_BEFORE))
    attempt(() -> call_either_recorder(folder, :save_request, folder, recording))
    announce("done")
end

# Return whether the packages would load as the project stands, with nothing to resolve or precompile.
function is_ready()
    project = Base.active_project()
    project === nothing || !isfile(project) || Base.project_file_manifest_path(project) !== nothing ||
        return false
    for list in ("preload", "packages"), name in listed(list)
        id = Base.identify_package(name)
        id === nothing && return false
        Base.in_sysimage(id) || Base.locate_package(id) !== nothing && is_cached(id) || return false
    end
    return true
end

# Return whether a package is precompiled. Where Julia has no compiled code for that question, it must get none
# that a package could invalidate.
function is_cached(id)
    HAS_COMPILED_CACHE_CHECK && return Base.isprecompiled(id)
    interpret(Base)
    try
        return Base.isprecompiled(id)
    finally
        interpret(Base, false)
    end
end

# Load an audit's packages unrecorded. What it records is the arrival of the package that stands for all others.
function prepare_audit(code)
    load_all("packages")
    code === nothing || (announce("code"); evaluate(code, "code", setting("code_file")))
    for id in keys(Base.loaded_modules)
        push!(LOADED_BEFORE, id.name)
    end
    prepare_others()
    announce("load the census")
end

function main()
    # These calls get their functions compiled before the log is on.
    close(open(joinpath(folder, "phases"), "a"))
    Base.cumulative_compile_timing(true)
    Base.cumulative_compile_timing(false)
    setting("is_unchecked") === nothing || is_ready() || return announce("check")
    # The ballast is allocated before the load, so that the full collections which it brings about are those that
    # a load has anyway.
    setting("ballast") === nothing || setting("unloadable") !== nothing ||
        uncompiled(() -> push!(BALLAST, ballast()))
    attempt(() -> load_all("preload"))
    code, is_audit = setting("code"), setting("others") !== nothing
    is_audit && attempt(() -> prepare_audit(code))
    recording = uncompiled(() -> start(setting("log")))
    atexit(() -> finish(recording, Some("the recorded code called exit()")))
    problem = nothing
    try
        is_audit ? Base.require(OTHERS) : load_all("packages", recording)
        is_audit || code === nothing || (announce("code"); evaluate(code, "code", setting("code_file")))
    catch thrown
        problem = thrown
    end
    finish(recording, problem)
end

end

SnoopCollapseDriver.main()
isempty(PROGRAM_FILE) || exit()  # before Julia calls a `main` that a package exports
