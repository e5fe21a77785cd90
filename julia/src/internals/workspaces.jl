# Workspaces, which Julia has from 1.12 on. scripts/clone.jl includes this file alone.

"The folders of the projects that share a workspace with the one in `folder`."
function workspace_of(folder)
    isdefined(Base, :base_project) || return String[]
    root = folder
    while (above = Base.base_project(Base.env_project_file(root))) !== nothing
        root = dirname(above)
    end
    members = [root]
    for member in members, path in get(get(read_project(member), "workspace", Table()), "projects", String[])
        isdir(joinpath(member, path)) && Base.env_project_file(joinpath(member, path)) isa String && push!(members, normpath(member, path))
    end
    return members
end
