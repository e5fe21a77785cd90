# Visit every method that Julia has. jobs/watch_workload.jl includes this file alone.

# Before 1.12 a module that is in no loaded one, such as an anonymous one, is seen only if it is among the
# `others`.
function each_method(action, others::Module...)
    isdefined(Core, :methodtable) && return Base.visit(action, getglobal(Core, :methodtable))
    tables, modules =
        Any[Type.body.name.mt, Symbol.name.mt], Module[Base.loaded_modules_array()..., others...]
    for mod in modules, name in names(mod; all = true)
        (isdefined(mod, name) && !Base.isdeprecated(mod, name)) || continue
        value = getglobal(mod, name)
        value isa Module && parentmodule(value) === mod && !(value in modules) && push!(modules, value)
        type = value isa UnionAll ? Base.unwrap_unionall(value) : value
        type isa DataType && isdefined(type.name, :mt) && push!(tables, type.name.mt)
    end
    foreach(table -> Base.visit(action, table), Base.IdSet{Any}(tables))
end
