"Whether `mod` has or imports a `main` that is marked with `@main`."
function has_main(mod::Module)
    Base.invokelatest(isdefined, mod, :main) || return false
    return Base.invokelatest(isdefined, Base.invokelatest(Base.binding_module, mod, :main), Symbol("#__main_is_entrypoint__#"))
end

"Call that `main`, as Julia does when a script ends."
run_main(mod::Module) = has_main(mod) ? Base.invokelatest(Base.invokelatest(getglobal, mod, :main), ARGS) : nothing
