"""
Include a file, and leave out each top-level statement that fails. What a newer Julia refuses then costs only the
code that needs it. A definition whose docstring is refused is kept without it.
"""
function include_what_loads(file)
    try
        include(file)
    catch problem
        problem isa InterruptException && rethrow()
        include(evaluate_if_possible, file)
    end
    return nothing
end

function evaluate_if_possible(statement)
    try
        eval(statement)
    catch
        is_documented =
            statement isa Expr && statement.head === :macrocall && statement.args[1] == GlobalRef(Core, Symbol("@doc"))
        is_documented && evaluate_if_possible(statement.args[end])
    end
    return nothing
end
