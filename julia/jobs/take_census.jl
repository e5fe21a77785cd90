# Load the request's packages, and write the shapes of their methods: see src/census/shapes.jl.
module SnoopCollapseCensus

include("../shared/request.jl")
include("../shared/reply.jl")
for file in ("internals/method_tables", "census/shapes")
    include("../src/$file.jl")
end

function write_census(names, shapes)
    packages = sort!(collect(reduce(union!, values(shapes); init = Set{Module}())); by = nameof)
    rows = String[
        json_object([
            "name" => json(String(nameof(mod))),
            "version" => json(string(something(pkgversion(mod), "")))
        ]) for mod in packages
    ]
    lines = String[
        json_array([
            json(shape),
            json(sort!(Int[findfirst(==(mod), packages) - 1 for mod in shapes[shape]]))
        ]) for shape in keys(shapes)
    ]
    reply(
        Json(
            json_object([
                "format" => json("snoopcollapse-census"), "version" => "1", "julia" => json(string(VERSION)),
                "packages" => json_array(rows), "names" => json(names), "shapes" => json_array(lines)])
        )
    )
end

attempt() do
    foreach(name -> Base.require(Main, Symbol(name)), listed("packages"))
    Base.invokelatest(() -> write_census(all_shapes()...))
end
exit()  # before Julia calls a `main` that a package exports

end
