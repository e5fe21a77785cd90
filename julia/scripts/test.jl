# Run the tests of the package `name` in the active project, which is one of ours. All output goes to the file `output`.
using Pkg

include(joinpath(@__DIR__, "request.jl"))

attempt() do
    open(joinpath(folder, "output"), "a") do output
        redirect_stdio(() -> Pkg.test(setting("name"); io = output), stdout = output, stderr = output)
    end
end
