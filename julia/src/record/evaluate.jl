# Run the user's code. The jobs include this file before they record, so it has no docstrings and no generic code.

include("../../templates/main.jl")

# Evaluate code in Main. Its `include`s start from the folder of `file`, or from the working folder if the code
# came from no file.
function evaluate(code::String, label::String, file)
    storage = task_local_storage()
    outer = get(storage, :SOURCE_PATH, nothing)
    storage[:SOURCE_PATH] = file
    try
        return Base.invokelatest(include_string, Main, code, file === nothing ? label : file)
    finally
        storage[:SOURCE_PATH] = outer
    end
end

# Run a workload. One that is a file runs as `julia FILE` would run it, with its `PROGRAM_FILE` and its `@main`.
function run_as_program(code::String, file)
    file === nothing && return evaluate(code, "workload", file)
    outer = Base.PROGRAM_FILE
    setglobal!(Base, :PROGRAM_FILE, file)
    try
        evaluate(code, "workload", file)
        return run_main(Main)
    finally
        setglobal!(Base, :PROGRAM_FILE, outer)
    end
end
