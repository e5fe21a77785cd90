"Call the `@main` of `mod`, if it has or imports one, as Julia does when a script ends."
function run_main(mod::Module)
    Base.invokelatest(isdefined, mod, :main) || return nothing
    owner = Base.invokelatest(Base.binding_module, mod, :main)
    Base.invokelatest(isdefined, owner, Symbol("#__main_is_entrypoint__#")) || return nothing
    return Base.invokelatest(Base.invokelatest(getglobal, mod, :main), ARGS)
end
