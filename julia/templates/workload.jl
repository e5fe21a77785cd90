# Runs an example while the package precompiles, so that the code which it needs is cached.
# It has a module of its own, to keep its names apart from the package's, and runs in a temporary folder.
module PrecompileWorkload

using __TOOLS__: @compile_workload, @setup_workload
using ..__PACKAGE__
__MAIN__
PROGRAM_FILE = ""

@setup_workload mktempdir() do folder
    example = joinpath(@__DIR__, __EXAMPLE__)
    include_dependency(example)
    code = read(example, String)
    global PROGRAM_FILE = joinpath(folder, __PLACE__)
    mkpath(dirname(PROGRAM_FILE))__DATA__
    cd(mkpath(joinpath(folder, __WORKING_FOLDER__))) do
        pushdisplay(TextDisplay(devnull))
        redirect_stdout(devnull) do
            redirect_stderr(devnull) do
                @compile_workload begin
                    __CALLS__
                end
            end
        end
        popdisplay()
    end
end

# The example's variables would otherwise be saved with the package.
for name in names(@__MODULE__; all = true)
    is_variable = isdefined(@__MODULE__, name) && !isconst(@__MODULE__, name)
    is_variable && Core.eval(@__MODULE__, :(try global $name = nothing catch end))
end

end
