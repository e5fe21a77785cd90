# Run the tests of the package `name` in the active project, which is one of ours. All output goes to the file `output`.
using Pkg

foreach(file -> include(joinpath(@__DIR__, file)), ("request.jl", "projects.jl", "clone.jl"))

attempt() do
    # Pkg would install all that the project lists, artifacts too.
    project, name = TOML.parsefile(Base.active_project()), setting("name")
    needed = test_dependencies(joinpath(dirname(Base.active_project()), name))[1]
    filter!(pair -> pair.first == name || haskey(needed, pair.first), project["deps"])
    write_table(Base.active_project(), project)
    open(joinpath(folder, "output"), "a") do output
        redirect_stdio(() -> Pkg.test(name; io = output), stdout = output, stderr = output)
    end
end
