# Decide which statements of `script` move into the package `name`. Only its definitions are evaluated.
module SnoopCollapseSplit
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/replay.jl")
include("../templates/main.jl")
for file in ("internals/effects", "internals/symbols", "packages/modules",
    "script/reading", "script/definitions", "script/splitting", "script/rewording")
    include("../src/$file.jl")
end

names_json(names) = json(sort!(String[String(name) for name in names]))

function statement_json(text::String, statement::Statement, decision::Decision)
    own = String(codeunits(text)[statement.bytes])
    moved =
        decision.action === :define ? with_includes_relocated(relocated(own)) :
        decision.action === :call ? indented(relocated(own)) : decision.is_typed ? without_const(own) : own
    return json_object([
        "action" => json(String(decision.action)), "text" => json(own), "new_text" => json(moved),
        "line" => json(statement.line),
        "code_line" => json(first_line(statement)), "globals" => names_json(decision.globals),
        "why" => json(decision.why),
        "is_using" => json(only_loads(statement.code))])
end

"The lines that give the package's module the variables of the preamble, if later code names them."
function handing_over(statements::Vector{Statement}, split::Split)
    lines, later = String[], Set{Symbol}()
    for (statement, decision) in zip(statements, split.decisions)
        decision.action === :preamble || union!(later, mentions(with_includes(statement.code, split.file)))
    end
    for (statement, decision) in zip(statements, split.decisions)
        decision.action === :preamble || continue
        code = bare(statement.code)
        found = assigned(code)
        for name in intersect(union(decision.globals, found.declared), later)
            line = (name in found.constants ? "const " : "") * "$name = Main.$name"
            is_sure = has_head(code, :(=), :const) && name in targets(code.args[1])
            push!(lines, is_sure ? line : "isdefined(Main, :$name) && ($line)")
        end
    end
    return unique!(lines)
end

function answer_json(text::String, file::String)
    statements = statements_in(text, file)
    split = split_script(statements, file, Symbol(setting("name")))
    wholes = Any[with_includes(statement.code, file) for statement in statements]
    moved = Expr(
        :block,
        (
            whole for
            (whole, decision) in zip(wholes, split.decisions) if decision.action in (:define, :call)
        )...
    )
    ids = filter(
        !isnothing,
        [Base.identify_package(String(name)) for name in unique(packages_named(Expr(:block, wholes...)))]
    )
    foreach(
        id ->
            id.uuid === nothing &&
            throw(Refusal("$(id.name) has no project file with a UUID, so no package can depend on it")),
        ids
    )
    return json_object([
        "statements" =>
            json_array(String[statement_json(text, each...) for each in zip(statements, split.decisions)]),
        "declarations" => json(String[pair.second for pair in split.declarations]),
        "handed_over" => json(handing_over(statements, split)),
        "packages" => json_object(Pair{String,String}[id.name => json(string(id.uuid)) for id in ids]),
        "macros" => names_json(
            name for name in mentions(moved) if startswith(String(name), '@') && name !== Symbol("@doc")
        ),
        "moved_names" => names_json(
            name for
            name in split.own if Base.isidentifier(name) && Base.invokelatest(isconst, split.mod, name)
        ),
        "names" => names_json(mentions(Expr(:block, wholes...))),
        "known" => json(filter(is_interned, listed("symbols"))),
        "has_main" => json(has_main(split.mod)), "depots" => json(DEPOT_PATH)])
end

attempt() do
    replay_loads(load_as_script, joinpath(folder, "loads"))
    interpret_base()
    try
        # Its macros run, so they get a folder and an output in which they can spoil nothing.
        answer = cd(
            () -> redirect_stdout(
                () -> Base.invokelatest(answer_json, setting("text"), setting("script")),
                devnull
            ),
            mktempdir(folder)
        )
        reply(Json(answer))
    catch problem
        problem isa Refusal || rethrow()
        reply(problem.why)
    end
end
exit()  # before Julia calls a `main` that a package exports

end
