# This file is for the jobs that load the packages of a user's script again.
include("../templates/loads.jl")

"Load a package by its name if possible, as `using` does. Only then does Julia remember what it has looked up."
load_as_script(id) =
    Base.identify_package(id.name) == id ? Base.require(Main, Symbol(id.name)) : Base.require(id)
