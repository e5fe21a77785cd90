# Show a recording in the REPL, through the Python command.

"""
    report(recording, options...; sites, workload)

Show the report of a recording. `options` are those of `snoopcollapse report`, such as `"--all"`, and
the keywords are those of [`save`](@ref). The command must be on PATH, or named by `SNOOPCOLLAPSE_COMMAND`.
"""
function report(@nospecialize(recording), options::AbstractString...; keywords...)
    command = Sys.which(get(ENV, "SNOOPCOLLAPSE_COMMAND", "snoopcollapse"))
    command === nothing && error(
        "the snoopcollapse command is not installed. In a clone of snoopcollapse, run `pipx install .` or " *
        "`uv tool install .`; or keep the recording with SnoopCollapse.save, and report on it elsewhere."
    )
    # The command keeps a capture that it gets on its input, so the commands that the report suggests can be run.
    mktempdir() do folder
        capture = save(joinpath(folder, "capture"), recording; keywords...)
        run(pipeline(ignorestatus(`$command report - $options`); stdin = capture, stdout, stderr))
    end
    return nothing
end
