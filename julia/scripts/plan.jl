# Decide what a startup package can cache of the request's script, without running it: see src/script.
module SnoopCollapsePlan

using Core: CodeInstance, MethodInstance

include(joinpath(@__DIR__, "request.jl"))
for file in ("capture/json", "internals/method_tables", "internals/runtime_text", "internals/as_main", "internals/toplevel",
             "script/statements", "script/survey", "script/decide")
    include(joinpath(@__DIR__, "..", "src", file * ".jl"))
end

left_json(place, why) = json_object(["file" => json(String(place.file)), "line" => json(place.line), "why" => json(why)])
names_json(names) = json(sort!(String[String(name) for name in names]))

step_json(step) = json_object(["action" => json(String(step.action)), "names" => names_json(step.names), "type" => json(step.type), "waits" => json(step.waits)])

"The text of the first `count` statements, which are all in the script's own file."
function preamble_text(text, statements, count)
    count == 0 && return ""
    next = statements[count + 1].places[1].line
    next == statements[count].places[1].line && refuse(statements[count + 1], "this loads a package on a line that also runs code")
    return join(split(text, '\n')[1:(next - 1)], '\n')
end

"Whether the script would include the same `files`, were they all somewhere else."
function is_movable(files, texts)
    elsewhere = Dict(normpath("/elsewhere" * splitdrive(file)[2]) => text for (file, text) in zip(files, texts))
    is_whole = true
    function text_of(file)
        is_whole &= !(file in files)
        return get(elsewhere, file, nothing)
    end
    statements!(Statement[], text_of, normpath("/elsewhere" * splitdrive(files[1])[2]))
    return is_whole
end

function plan(script)
    files, texts = String[], String[]
    function text_of(file)
        isfile(file) || return nothing
        file in files || (push!(files, file); push!(texts, read(file, String)))
        return texts[findfirst(==(file), files)]
    end
    statements = statements!(Statement[], text_of, script)
    fields = try
        decisions, globals, count, shadowing = decide(statements)
        left = String[left_json(statement.places[end], step.why) for (statement, step) in zip(statements, decisions) if step.why !== nothing]
        ["steps" => json_array(String[step_json(step) for step in decisions]), "globals" => names_json(globals), "shadowing" => names_json(shadowing),
         "packages" => json(String[String(name) for statement in statements if is_load(statement.code) for name in load_roots(statement.code) if !(name in (:Base, :Core))]),
         "left" => json_array(left), "preamble" => json(preamble_text(texts[1], statements, count))]
    catch problem
        problem isa Refusal || rethrow()
        ["left" => json_array([left_json(problem.place, "None of the script's own code is cached: " * problem.why * ".")])]
    end
    foreach(at -> write(joinpath(folder, "script-$at"), texts[at]), eachindex(texts))
    write(joinpath(folder, "plan"), json_object([fields; "files" => json(files); "movable" => json(is_movable(files, texts))]))
end

attempt(() -> plan(setting("script")))
exit()  # before Julia calls a `main` that a package exports

end
