# The recorded code may change where Julia looks for packages and keeps their caches.
const DEPOTS = copy(DEPOT_PATH)

const RECORDER_FOLDER = dirname(Base.source_dir())

"Call a function of the SnoopCollapse package beside this file, leaving the user's project alone."
function call_recorder(name, arguments...)
    Base.LOADING_CACHE[] = nothing  # still set if a package exited while loading, and it fixes the load path
    depots = copy(DEPOT_PATH)
    append!(empty!(DEPOT_PATH), DEPOTS)
    pushfirst!(LOAD_PATH, RECORDER_FOLDER)
    # In a notebook Julia 1.10 would leave precompiling to Pkg, which instantiates the user's project.
    was_interactive = isinteractive()
    setglobal!(Base, :is_interactive, false)
    recorder = try
        Base.require(Base.PkgId(Base.UUID("5c1a7e0d-3b8f-4c62-9d41-7f2e6a90b3c5"), "SnoopCollapse"))
    finally
        setglobal!(Base, :is_interactive, was_interactive)
        popfirst!(LOAD_PATH)
        append!(empty!(DEPOT_PATH), depots)
    end
    return Base.invokelatest(Base.invokelatest(getglobal, recorder, name), arguments...)
end
