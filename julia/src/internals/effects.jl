# jobs/split_script.jl includes this file alone.

"Whether Julia proves that calling `action` changes nothing, and reads nothing that can change."
function has_no_effects(action)
    effects, compiler = Base.invokelatest(Base.infer_effects, action, ()), Core.Compiler
    return compiler.is_effect_free(effects) &&
           (compiler.is_consistent(effects) || compiler.is_inaccessiblememonly(effects))
end
