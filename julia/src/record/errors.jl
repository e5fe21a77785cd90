# Describe an error in two forms: its message for the terminal, and its type for all that is saved.

"""
Return Julia's own words for an exception, without the stack traces of its wrappers. They can hold anything that
the code read.
"""
function error_message(@nospecialize(problem))
    problem isa String && return problem
    problem isa Some{String} && return problem.value
    problem isa LoadError && return error_message(problem.error)
    problem isa InitError &&
        return "in " * String(problem.mod::Symbol) * ".__init__: " * error_message(problem.error)
    try
        return Base.invokelatest(sprint, showerror, problem)::String
    catch
        return type_text(typeof(problem))
    end
end

"""
Return the type of an exception, and where it was thrown. A `Some` holds a reason of our own, which stays as it
is.
"""
function error_type(@nospecialize(problem))
    problem isa Some{String} && return problem.value
    place = ""
    while problem isa LoadError || problem isa InitError
        if problem isa InitError
            place = " in " * shown_name(problem.mod::Symbol) * ".__init__"
        elseif isfile(problem.file::String)
            place = " at " * basename(problem.file::String) * ":" * string(problem.line::Int)
        end
        problem = getfield(problem, :error)
    end
    name = typeof(problem).name
    return "It threw " * qualified(name.module, name.name, name) * place * "."
end
