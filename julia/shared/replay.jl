# This file is for the jobs that load the packages of a user's script again.
include("../templates/loads.jl")

"Load a package by its name if possible, as `using` does. Only then does Julia remember what it has looked up."
load_as_script(id) =
    Base.identify_package(id.name) == id ? Base.require(Main, Symbol(id.name)) : Base.require(id)

"Read the request's `loads`, in the form that `replay_loads` takes."
function requested_loads()
    loads = Any[]
    for entry in listed("loads")
        load_path, changes = String[], Any[]
        for item in listed(entry * "/load_path")
            push!(load_path, setting(entry * "/" * item))
        end
        for item in listed(entry * "/variables")
            push!(changes, setting(entry * "/" * item * "/name") => setting(entry * "/" * item * "/value"))
        end
        name, uuid = setting(entry * "/name"), setting(entry * "/uuid")
        push!(loads, (name, uuid, setting(entry * "/folder"), load_path, changes))
    end
    return loads
end
