# Define a method from its signature as a type. This file is part of src/census/others.jl.

"Return whether there is a method with exactly this signature."
function has_method(@nospecialize(signature))
    found = try
        ccall(:jl_gf_invoke_lookup, Any, (Any, Any, UInt), signature, nothing, Base.get_world_counter())
    catch
        ; nothing
    end
    return found isa Method && found.sig <: signature
end

"Define a method with this signature, which hands its function and its arguments to `passed_on`."
function define!(templates::Dict{Tuple{Int,Bool},Core.CodeInfo}, @nospecialize(signature), line::Int)
    variables = Any[]
    while signature isa UnionAll
        push!(variables, signature.var)
        signature = signature.body
    end
    items = (signature::DataType).parameters
    code = get!(templates, (length(items), items[end] isa Core.TypeofVararg)) do
        names = Any[Symbol(:argument, i) for i in 2:length(items)]
        items[end] isa Core.TypeofVararg && (names[end] = Expr(:..., names[end]))
        template =
            Core.eval(@__MODULE__, :($(gensym())($(names...)) = passed_on(Any[var"#self#", $(names...)])))
        Base.uncompressed_ir(only(Base.invokelatest(methods, template)))
    end
    description = Core.svec(items, Core.svec(variables...), LineNumberNode(line, :census))
    return ccall(
        :jl_method_def,
        Any,
        (Any, Ptr{Cvoid}, Any, Any),
        description,
        C_NULL,
        copy(code),
        @__MODULE__
    )::Method
end
