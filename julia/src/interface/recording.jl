# Make a report, in this session or in a fresh process, and save it.

"""
    r = @snoopr [log=true] code

Evaluate `code` at the top level of the current module, and return a [`Report`](@ref) of what it invalidates.

    r = @snoopr using ReverseDiff, UnicodePlots

The counts are fixed when `code` ends. Whatever this session has loaded or run before moves them, so
[`analyze`](@ref) is the repeatable way. Only this macro gives [`instances`](@ref) and [`causes`](@ref).

If `code` throws, the error is printed and the report is marked partial. `log=true` switches on the slow load-time log
of Julia 1.12, instead of reading the package images.
"""
macro snoopr(code)
    return :(record_report($__module__, $(QuoteNode(code)), false))
end

macro snoopr(option, code)
    option isa Expr && option.head === :(=) && option.args[1] === :log ||
        throw(ArgumentError("the only option of @snoopr is log=true"))
    return :(record_report($__module__, $(QuoteNode(code)), $(esc(option.args[2]))))
end

function record_report(mod::Module, @nospecialize(code), log::Bool)
    isinteractive() && lacks_self_check() && Base.invokelatest(ask_for_abilities)
    return report_of(record(mod, code, log), code)
end

"Have the command run its self-check on this Julia. Without it the recording is slower, and less exact."
function ask_for_abilities()
    try
        ABILITIES[1] = as_ours(() -> ask("Abilities", "settings" => settings_json((;))))::String
    catch problem
        problem isa CommandError || rethrow()
        println(stderr, "Recording without the self-check of this Julia. ", problem.message)
    end
end

"Return the report of a recording of ours, or of a log from SnoopCompileCore."
function report_of(@nospecialize(recording), @nospecialize(code = nothing))
    recording isa Report && return recording
    return Report(as_ours(() -> Finished(Recording(recording), packages_in_parsed(code)))::Finished, nothing, nothing)
end

"""
    SnoopCollapse.analyze(packages...; keywords...) -> Report

Load `packages` in order in a fresh Julia with the active project, and return a [`Report`](@ref) of what that
invalidates. It does not matter what this session has loaded.

    r = SnoopCollapse.analyze("ReverseDiff", "UnicodePlots")

A package is a name or a module. The keywords are the options of `snoopcollapse analyze`, such as these:

- `workload`: Julia code or a file, to run afterwards and to time.
- `mine`: the packages that you can edit, which the plan is for.
- `audit = true`: forecast what other packages will invalidate in these.
- `sites`: the most seconds to spend on finding call sites.
"""
function analyze(@nospecialize(packages...); keywords...)
    as_ours() do
        path = joinpath(mktempdir(), "capture")
        names = Any[name for item in packages for name in (item isa AbstractVector ? item : [item])]
        ask("Analyze", "packages" => setting_json(names), "settings" => settings_json(keywords), "capture" => json(path))
        return Report(nothing, path, nothing)
    end::Report
end

"""
    SnoopCollapse.save(path, report; sites = $DEFAULT_SITE_SECONDS, workload = nothing) -> path

Write a capture, which `snoopcollapse report` reads. This needs no Python. In place of a [`Report`](@ref) it takes
the log from SnoopCompileCore's `@snoopr` or `@snoop_invalidations`.

- `sites`: the most seconds to spend on finding call sites; `0` for none, `Inf` for no limit.
- `workload`: Julia code, as a string, to run first in order to time what it compiles again.

The file is written before either begins, so it is there however they end. For a report from [`analyze`](@ref), give
those keywords to `analyze`.
"""
function save(path::AbstractString, @nospecialize(recording); sites::Real = DEFAULT_SITE_SECONDS,
    workload::Union{Nothing,AbstractString} = nothing)
    report, target = report_of(recording)::Report, abspath(String(path))
    finished = getfield(report, :finished)
    if finished !== nothing
        write_finished(target, finished, Float64(sites), workload === nothing ? nothing : String(workload))
    elseif workload === nothing
        write_atomically(target, [read(capture_of(report), String)])
    else
        throw(ArgumentError("the process that made this report has ended: give the workload to `analyze`"))
    end
    return path
end
