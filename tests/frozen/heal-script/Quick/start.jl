# Written by `snoopcollapse heal`. Julia is given this file with -L, so it comes before the script.
setfield!(Base.ACTIVE_PROJECT, :x, abspath(joinpath(@__DIR__, "..")))
if string(VERSION) == "1.10.4" &&
     isfile(abspath(joinpath(@__DIR__, "../LocalPreferences.toml"))) && read(abspath(joinpath(@__DIR__, "../LocalPreferences.toml")), String) == read(joinpath(@__DIR__, "copies", "project-1"), String) &&
     isfile(abspath(joinpath(@__DIR__, "../Manifest.toml"))) && read(abspath(joinpath(@__DIR__, "../Manifest.toml")), String) == read(joinpath(@__DIR__, "copies", "project-2"), String) &&
     isfile(abspath(joinpath(@__DIR__, "../Project.toml"))) && read(abspath(joinpath(@__DIR__, "../Project.toml")), String) == read(joinpath(@__DIR__, "copies", "project-3"), String)
    pushfirst!(LOAD_PATH, @__DIR__)
    if !isinteractive() && abspath(PROGRAM_FILE) == abspath(joinpath(@__DIR__, "../job.jl")) &&
        isfile(abspath(joinpath(@__DIR__, "../job.jl"))) && read(abspath(joinpath(@__DIR__, "../job.jl")), String) == read(joinpath(@__DIR__, "copies", "script-1"), String) &&
        isfile(abspath(joinpath(@__DIR__, "../login.jl"))) && read(abspath(joinpath(@__DIR__, "../login.jl")), String) == read(joinpath(@__DIR__, "copies", "script-2"), String)
        Base.task_local_storage()[:SOURCE_PATH] = abspath(PROGRAM_FILE)
        include_string(identity, Main, "", abspath(PROGRAM_FILE))
        Base.invokelatest(Base.invokelatest(getglobal, Base.require(Base.PkgId(Base.UUID("6b2b3be4-5df1-54f0-9ca9-1137a4c4a59e"), "Quick")), :run))
    end
    Base.include(Module(), joinpath(@__DIR__, "later.jl"))
else
    println(stderr, "Quick is not used, as Julia or the project has changed. Run `snoopcollapse heal` again.")
end
