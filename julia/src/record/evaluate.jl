# Running the user's code. The scripts include this file alone: keep it as plain as hook.jl.

# `include` resolves against the folder of `file`, or the working one if the code came from no file.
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
