# Time Julia's start and the loading of packages, with nothing being recorded. `loads` has each
# package's name and the load path to find it in, which is empty for the present one.
const SNOOPCOLLAPSE_STARTED = time()

module SnoopCollapseImports
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

include(joinpath(@__DIR__, "request.jl"))
include(joinpath(@__DIR__, "..", "src", "internals", "time_imports.jl"))

function load_all(words)
    nanoseconds, usual = UInt64(0), copy(LOAD_PATH)
    for i in 1:2:(length(words) - 1)
        append!(empty!(LOAD_PATH), isempty(words[i + 1]) ? usual : String.(split(words[i + 1], '\n')))
        name, began = Symbol(words[i]), time_ns()
        Base.require(Main, name)
        nanoseconds += time_ns() - began
    end
    return nanoseconds / 1e9
end

attempt() do
    redirect_stdout(open(joinpath(folder, "imports"), "w"))
    time_imports()
    seconds = load_all(split(setting("loads"), '\0'))
    flush(stdout)
    write(joinpath(folder, "times"), string(Main.SNOOPCOLLAPSE_STARTED, "\n", seconds))
end
exit()  # before Julia calls a `main` that a package exports

end
