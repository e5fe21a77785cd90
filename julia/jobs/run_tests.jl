# Run the tests of the package `name` in the active project, which is one of ours. All output goes to the file
# `output`.
module SnoopCollapseTest
include("../shared/interpreted.jl")
include("../shared/request.jl")
include("../shared/reply.jl")
include("../shared/projects.jl")
include("../shared/manifests.jl")
include("../shared/clone.jl")
include("../shared/relocate.jl")

const SHARED = normpath(Base.source_dir(), "..", "shared")

"Return the JSON that the tests' own process wrote to the file `name`, if it did."
written(name) = setting(name) === nothing ? nothing : Json(setting(name))

attempt() do
    # The project keeps only what the tests need, since Pkg would install all that it lists, artifacts too.
    project, name = TOML.parsefile(Base.active_project()), setting("name")
    copy = joinpath(dirname(Base.active_project()), name)
    needed = test_dependencies(copy)[1]
    filter!(pair -> pair.first == name || haskey(needed, pair.first), project["deps"])
    write_table(Base.active_project(), project)
    relocate(setting("original"), copy)
    entry = joinpath(copy, "test", "runtests.jl")
    cp(entry, joinpath(folder, "runtests"))
    suite = "include($(repr(joinpath(SHARED, "suite.jl"))))\nSnoopCollapseSuite.run($(repr(folder)), @__FILE__)"
    if setting("compared") !== nothing
        package = "Base.PkgId(Base.UUID($(repr(setting("uuid")))), $(repr(name)))"
        suite =
            "include($(repr(joinpath(SHARED, "compare.jl"))))\nSnoopCollapseCompare.start($(repr(folder)), $package, \"tallies\")\n" *
            suite
    end
    # Tests that ran on the original would pass whatever the edits do.
    check = "samefile(dirname(dirname(Base.find_package($(repr(name))))), $(repr(copy))) || error(\"the tests load another $name than the edited copy\")\n"
    write(
        entry,
        check * "touch($(repr(joinpath(folder, "started"))))\n" *
        (setting("only_set_up") === nothing ? suite : "") * "\nexit()"
    )  # before Julia calls a `main`
    open(joinpath(folder, "output"), "a") do output
        try
            redirect_stdio(
                () -> Pkg.test(name; io = output, coverage = setting("coverage") !== nothing),
                stdout = output,
                stderr = output
            )
        catch
            isfile(joinpath(folder, "started")) || rethrow()
        end
    end
    error = match(r"^(?:\e\[[\d;]*m)*ERROR: (?:\e\[[\d;]*m)*(?:LoadError: )*+(.+)"ma, setting("output"))
    reply((;
        results = written("results"),
        error = error === nothing ? nothing : error[1],
        tallies = written("tallies")
    ))
end

end
