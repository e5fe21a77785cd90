# Find whether the package `name` loads from the folder `before`, and from `after`, each in a new project. This
# runs on the oldest Julia that the package supports, so it shares no code with the other jobs, and keeps to what
# Julia 1.0 has.
import Pkg

const folder = pop!(ENV, "SNOOPCOLLAPSE_REQUEST")

function loads(side)
    project = mkpath(joinpath(folder, side * "-project"))
    try
        Pkg.activate(project)
        paths = [readlines(joinpath(folder, "developed")); read(joinpath(folder, side), String)]
        Pkg.develop([Pkg.PackageSpec(path = path) for path in paths])
        name = read(joinpath(folder, "name"), String)
        return success(`$(Base.julia_cmd()) --startup-file=no --project=$project -e "import $name"`)
    catch problem
        problem isa InterruptException && rethrow()
        return false
    end
end

before = loads("before")
write(joinpath(folder, "reply"), "{\"before\": $before, \"after\": $(before && loads("after"))}")
