# Stand between a method and its callers. shared/compare.jl includes this file alone.

"Run `method` on a function and its arguments, whether or not it is still the one that they dispatch to."
function run_method(method::Method, values::Vector{Any})
    call = Tuple{map(Core.Typeof, values)...}
    parameters = ccall(:jl_type_intersection_with_env, Any, (Any, Any), call, method.sig)[2]
    instance = ccall(
        :jl_specializations_get_linfo,
        Ref{Core.MethodInstance},
        (Any, Any, Any),
        method,
        call,
        parameters
    )
    return ccall(
        :jl_invoke,
        Any,
        (Any, Ptr{Any}, UInt32, Any),
        values[1],
        values[2:end],
        length(values) - 1,
        instance
    )
end

"Return the method that takes a call with these values in `world`, or `nothing`."
method_in(world::UInt, values::Vector{Any}) =
    ccall(:jl_gf_invoke_lookup, Any, (Any, Any, UInt), Tuple{map(Core.Typeof, values)...}, nothing, world)

"""
Define a method with the signature of `method`, which passes the function and its arguments to `handler` as a
vector.
"""
function intercept(handler, method::Method)
    names = Any[Symbol(:argument, i) for i in 2:method.nargs]
    method.isva && (names[end] = Expr(:..., names[end]))
    template = Core.eval(@__MODULE__, :($(gensym())($(names...)) = $handler(Any[var"#self#", $(names...)])))
    code = Base.uncompressed_ir(only(Base.invokelatest(methods, template)))
    signature, variables = method.sig, Any[]
    while signature isa UnionAll
        push!(variables, signature.var)
        signature = signature.body
    end
    description = Core.svec(signature.parameters, Core.svec(variables...), LineNumberNode(0, :intercepted))
    return ccall(:jl_method_def, Any, (Any, Ptr{Cvoid}, Any, Any), description, C_NULL, code, @__MODULE__)
end
