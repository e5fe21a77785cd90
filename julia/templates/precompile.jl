# Compiles the calls in signatures.txt while this package precompiles, and runs none of them.
# A line that no longer fits the code is passed over.
module PrecompileSignatures

# The signatures also name packages that are not direct dependencies.
module Loaded end

const FILE = joinpath(@__DIR__, "signatures.txt")
include_dependency(FILE)

if ccall(:jl_generating_output, Cint, ()) == 1
    for mod in [Base.moduleroot(@__MODULE__); Base.loaded_modules_array()]
        Base.invokelatest(isdefined, Loaded, nameof(mod)) || Core.eval(Loaded, :(const $(nameof(mod)) = $mod))
    end
    for line in readlines(FILE)
        try
            precompile(Core.eval(Loaded, Meta.parse(line)))
        catch problem
            @debug "This signature no longer exists" line problem
        end
    end
end

end
