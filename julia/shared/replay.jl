# For the scripts that load a user's script's packages again.
include("../templates/loads.jl")

"By name, as `using` does: only then does Julia remember what it has looked up."
load_as_script(id) =
    Base.identify_package(id.name) == id ? Base.require(Main, Symbol(id.name)) : Base.require(id)
