# Display a report and its parts, as the text or the HTML that the command makes.

const Displayed = Union{Report,Part,Why}

"Return as JSON the room that `io` has for text. A REPL needs three rows for its prompts."
function screen_json(@nospecialize(io::IO))
    rows, columns = get(io, :limit, false) === true ? displaysize(io) : (43, 100)
    colour = get(io, :color, false) === true
    return json_object(["width" => json(Int(columns)), "height" => json(max(Int(rows), 24) - 3), "colour" => json(colour)])
end

function write_view(@nospecialize(io::IO), @nospecialize(shown::Displayed), is_html::Bool)
    as_ours() do
        view, report, key = view_of(shown)
        text = try
            ask("Display", "capture" => json(capture_of(report)), "view" => json(view), "key" => json(key),
                "screen" => is_html ? json(nothing) : screen_json(io))::String
        catch problem
            # The REPL would bury the message of an error in `show` under a stack trace.
            problem isa CommandError || rethrow()
            is_html ? "<pre>" * replace(problem.message, '&' => "&amp;", '<' => "&lt;") * "</pre>" : problem.message
        end
        print(io, text)
    end
    return nothing
end

Base.show(io::IO, ::MIME"text/plain", shown::Displayed) = write_view(io, shown, false)
Base.show(io::IO, ::MIME"text/html", shown::Displayed) = write_view(io, shown, true)
Base.show(io::IO, ::MIME"juliavscode/html", shown::Displayed) = write_view(io, shown, true)

# Inside a list or an error's message each gets one line, and the command is not asked.
Base.show(io::IO, ::Report) = print(io, "SnoopCollapse.Report(…)")
Base.show(io::IO, found::Why) = print(io, "SnoopCollapse.why(…, ", repr(found.name), ")")

Base.show(io::IO, part::Part) = as_ours(() -> print(io, key_of(part), "  ", escape_string(one_line(part), ())))

one_line(part::Union{Group,Family}) = "$(part.title)  ($(part.lost) invalidated)"
one_line(step::Step) = "$(step.at.file):$(step.at.line) in $(step.at.package)  (saves $(step.saves))"

Base.show(io::IO, fields::Fields) = as_ours(() -> write_fields(io, fields, "(", ", ", ")"))
Base.show(io::IO, ::MIME"text/plain", fields::Fields) = as_ours(() -> write_fields(io, fields, "", "\n", ""))

"Write an object's fields. A list or an object in it is only named, since it can run to megabytes."
function write_fields(@nospecialize(io::IO), fields::Fields, opening::String, between::String, closing::String)
    brief(value) = value isa Fields ? "(…)" : value isa Vector && length(value) > 3 ? "[… $(length(value)) items]" :
        value isa Vector ? "[" * join(map(brief, value), ", ") * "]" : repr(value)
    items = ["$name = $(brief(getproperty(fields, name)))" for name in propertynames(fields)]
    return print(io, opening, join(items, between), closing)
end

"Run the command on the user's own terminal."
function run_in_terminal(arguments::Vector{String})
    keys = stdin isa Base.TTY ? stdin : devnull  # reading a notebook's `stdin` would ask its user for input
    as_ours(() -> run(pipeline(ignorestatus(our_command(arguments)); stdin = keys, stdout, stderr)))
    return nothing
end

"""
    SnoopCollapse.report(r, options...; sites, workload)

Print another view of a report. `options` are those of `snoopcollapse report`, and the keywords are those of
[`save`](@ref). In place of `r` it takes a group, a step or the result of [`why`](@ref), with the options of
`snoopcollapse show` or `snoopcollapse why`.

    SnoopCollapse.report(r, "--by", "plan")
    SnoopCollapse.report(r.groups[1], "--all")
    SnoopCollapse.report(r, "--format", "html", "-o", "report.html")
"""
function report(@nospecialize(shown), options::AbstractString...; keywords...)
    view, whole, key = view_of(shown isa Displayed ? shown : report_of(shown))
    capture = isempty(keywords) ? capture_of(whole) : save(joinpath(mktempdir(), "capture"), whole; keywords...)
    return run_in_terminal(String[view, options..., "--", capture, (isempty(key) ? () : (key,))...])
end

"""
    SnoopCollapse.explore(r)

Browse a report's trees and its plan in the terminal. The arrow keys unfold a tree, `e` opens a line in your editor,
and `q` comes back to the REPL.
"""
explore(@nospecialize(recording)) = run_in_terminal(["explore", capture_of(report_of(recording))])
