# Run the tests of the package `name` in the active project, which is one of ours. All output goes to the file `output`.
module SnoopCollapseTest
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

foreach(file -> include(joinpath(@__DIR__, file)), ("request.jl", "projects.jl", "manifests.jl", "clone.jl", "relocate.jl"))

attempt() do
    # Pkg would install all that the project lists, artifacts too.
    project, name = TOML.parsefile(Base.active_project()), setting("name")
    copy = joinpath(dirname(Base.active_project()), name)
    needed = test_dependencies(copy)[1]
    filter!(pair -> pair.first == name || haskey(needed, pair.first), project["deps"])
    write_table(Base.active_project(), project)
    relocate(setting("original"), copy)
    entry = joinpath(copy, "test", "runtests.jl")
    cp(entry, joinpath(folder, "runtests"))
    suite = "include($(repr(joinpath(@__DIR__, "suite.jl"))))\nSnoopCollapseSuite.run($(repr(folder)), @__FILE__)"
    if setting("compared") !== nothing
        package = "Base.PkgId(Base.UUID($(repr(setting("uuid")))), $(repr(name)))"
        suite = "include($(repr(joinpath(@__DIR__, "compare.jl"))))\nSnoopCollapseCompare.start($(repr(folder)), $package)\n" * suite
    end
    # Tests that ran on the original would pass whatever the edits do.
    check = "samefile(dirname(dirname(Base.find_package($(repr(name))))), $(repr(copy))) || error(\"the tests load another $name than the edited copy\")\n"
    write(entry, check * "touch($(repr(joinpath(folder, "started"))))\n" * (setting("only_set_up") === nothing ? suite : "") * "\nexit()")  # before Julia calls a `main`
    open(joinpath(folder, "output"), "a") do output
        try
            redirect_stdio(() -> Pkg.test(name; io = output, coverage = setting("coverage") !== nothing), stdout = output, stderr = output)
        catch
            isfile(joinpath(folder, "started")) || rethrow()
        end
    end
end

end
