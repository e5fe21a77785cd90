# Written by `snoopcollapse heal`. Julia is given this file with -L, and then runs the script itself.
# It runs at each start, so it keeps to calls that Julia's own image has compiled.
let folder = @__DIR__, project = Base.active_project(true), tells_workers = getfield(Base.toplevel_load, :x)
    # This folder is not the project to run in, though `--project` may name it.
    if project !== nothing && isfile(project) && realpath(dirname(project)) == realpath(folder)
        setfield!(Base.ACTIVE_PROJECT, :x, __PROJECT__)
    end
    Base.toplevel_load[] = false
    push!(LOAD_PATH, folder)
    loader = try
        Base.require(Base.PkgId(Base.UUID(__UUID__), __NAME__))
    catch
        println(stderr, string(__NAME__, " is not used, as Julia could not load it. Run `snoopcollapse heal` again."))
    finally
        resize!(LOAD_PATH, length(LOAD_PATH) - 1)
        Base.toplevel_load[] = tells_workers
    end
    loader === nothing || Base.invokelatest(Base.invokelatest(getglobal, loader, :start), folder)
end
