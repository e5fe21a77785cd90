# Record one request. Both engines run this file; SNOOPCOLLAPSE_REQUEST names the folder that holds
# the settings, one to a file, and receives the capture.
#
# Whatever is compiled before the log is on can be invalidated and would be counted. So this module
# is interpreted, and the SnoopCollapse package is loaded only after the log is off.
module SnoopCollapseDriver
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "..", "src", "hook.jl"))
include(joinpath(@__DIR__, "load.jl"))

const folder = pop!(ENV, "SNOOPCOLLAPSE_REQUEST")
const phases = open(joinpath(folder, "phases"), "a")

announce(phase) = (seekend(phases); write(phases, phase * "\n"); flush(phases))

setting(name) = isfile(joinpath(folder, name)) ? read(joinpath(folder, name), String) : nothing

function load(list)
    for name in readlines(joinpath(folder, list))
        announce("load " * name)
        Core.eval(Main, Expr(:using, Expr(:., Symbol(name))))
    end
end

function finish(recording, problem)
    isempty(recording.ending) || return
    stop(recording, problem)
    announce("capture")
    attempt(() -> call_recorder(:save_request, folder, recording))
    announce("done")
end

"Run `action`; if it throws, leave Julia's reason for the Python side and end with no stack trace."
function attempt(action)
    try
        action()
    catch problem
        write(joinpath(folder, "failure"), Base.invokelatest(sprint, showerror, problem))
        exit(1)
    end
end

"This process may have been started while the packages were still being checked."
function await_go()
    while isfile(joinpath(folder, "wait"))
        Libc.systemsleep(0.005)
    end
end

function main()
    readlines(joinpath(folder, "preload"))  # compiles that function while there is time to spare
    await_go()
    attempt(() -> load("preload"))
    code = setting("code")
    recording = start(setting("log"))
    atexit(() -> finish(recording, "the recorded code called exit()"))
    problem = nothing
    try
        load("packages")
        code === nothing || (announce("code"); include_string(Main, code, "code"))
    catch thrown
        problem = thrown
    end
    finish(recording, problem)
end

end

SnoopCollapseDriver.main()
