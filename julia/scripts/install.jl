# Fill the active project, which is one of ours, as the files in SNOOPCOLLAPSE_REQUEST say.
using Pkg, TOML

include(joinpath(@__DIR__, "load.jl"))

const folder = pop!(ENV, "SNOOPCOLLAPSE_REQUEST")

function specification(wanted)
    name, version = [split(wanted, '@'); nothing]
    return version === nothing ? PackageSpec(; name = String(name)) : PackageSpec(; name = String(name), version = String(version))
end

"Let code load `names`. One that is here as a dependency may be in no registry, so is only listed."
function expose(names)
    installed = Dict(info.name => string(uuid) for (uuid, info) in Pkg.dependencies())
    project = TOML.parsefile(Base.active_project())
    merge!(project["deps"], filter(entry -> entry.first in names, installed))
    open(io -> TOML.print(io, project), Base.active_project(), "w")
    absent = [name for name in names if !haskey(installed, name) && Base.identify_package(name) === nothing]
    isempty(absent) || Pkg.add(absent)
end

try
    automatic = get(ENV, "JULIA_PKG_PRECOMPILE_AUTO", "1")
    ENV["JULIA_PKG_PRECOMPILE_AUTO"] = "0"
    sources, names = readlines(joinpath(folder, "develop")), readlines(joinpath(folder, "add"))
    isempty(sources) || Pkg.develop([PackageSpec(; path) for path in sources])
    isempty(names) || Pkg.add(specification.(names))
    code = read(joinpath(folder, "code"), String)
    isempty(code) || expose(call_recorder(:packages_in, code))
    try
        automatic == "0" || Pkg.precompile()  # in parallel, and with every extension
    catch problem
        problem isa InterruptException && rethrow()  # the recording meets any other again, and reports it
    end
catch problem
    write(joinpath(folder, "failure"), sprint(showerror, problem))
    exit(1)
end
