# Record the script that Julia is about to run. This file is given to -L, so the script runs as it always
# does, and it leaves no name in Main. Like record.jl it is interpreted.
Base.JLOptions().worker == 0 && Core.eval(
    Module(),
    :(module SnoopCollapseScript
        include("../shared/interpreted.jl")
        include("../shared/including.jl")
        include_what_loads("../src/internals/hook.jl")
        include_what_loads("../src/internals/stopwatch.jl")
        include("../shared/load.jl")
        include("../shared/request.jl")

        function finish(watch, recording, code)
            stop_stopwatch(watch)
            stop(recording, nothing)
            # After a signal the code is 128. Python has had the same Ctrl-C, and says so in a moment.
            code == 128 && Libc.systemsleep(0.5)
            setting("stop") === nothing || return
            # From here on Ctrl-C is for Python alone.
            Sys.isunix() && ccall(:setpgid, Cint, (Cint, Cint), 0, 0)
            write(joinpath(folder, "exit_code"), string(code))
            announce("capture")
            # Julia exits from within the `catch` of an error that ended the script.
            code == 0 || foreach(entry -> push!(watch.thrown, entry.exception), reverse(current_exceptions().stack))
            attempt(() -> call_either_recorder(folder, :save_request, folder, recording, watch))
            announce("done")
        end

        function main()
            attempt(() -> foreach(load, listed("preload")))
            announce("script")
            watch =
                new_stopwatch(true, setting("traced") === nothing ? nothing : joinpath(folder, "trace"))
            recording = start(setting("log"), true)
            # The first hook runs last, so the script's own are part of its time.
            atexit(code -> finish(watch, recording, code))
            # This one stops the clock. It runs once now, so that it is not compiled on the clock.
            stop_clock = code -> last_mark!(watch)
            Base.invokelatest(stop_clock, Cint(0))
            atexit(stop_clock)
            start_stopwatch(watch)
        end

        main()

        end)
)
