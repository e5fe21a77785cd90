# List the methods that the submodule `module` of the package `name` adds for functions and types that are not its own.
module SnoopCollapseLeftovers

include(joinpath(@__DIR__, "request.jl"))
include(joinpath(@__DIR__, "..", "src", "internals", "method_tables.jl"))
include(joinpath(@__DIR__, "..", "src", "internals", "runtime_text.jl"))

attempt() do
    Base.require(Main, Symbol(setting("name")))
    own, found = setting("name") * "." * setting("module"), String[]
    each_method() do method
        method isa Method && startswith(join(fullname(method.module), '.') * ".", own * ".") && !occursin(own, runtime_text(method.sig)) &&
            push!(found, "a method of " * String(method.name))
    end
    write(joinpath(folder, "methods"), join(sort!(unique!(found)), '\n'))
end

end
