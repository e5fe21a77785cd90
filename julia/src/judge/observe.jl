# Describe a package as it is once loaded. `fix` compares this before and after its edits.

"A module from which nothing is visible, so that every name is printed with its module."
baremodule Nowhere end

"Write a signature as text that `signature_from` reads in another process."
portable_text(@nospecialize(type)) =
    Base.invokelatest(sprint, show, type; context = :module => Nowhere)::String

function signature_from(scope::Module, text::String)
    try
        return Core.eval(scope, Meta.parse(text))
    catch
        return nothing  # it names a package that is not loaded here
    end
end

"Return a number for what a value holds, which is the same in another process. Only `many` parts are looked at."
function digest(@nospecialize(x), many::Base.RefValue{Int}, depth::Int = 0)::UInt
    ((many[] -= 1) < 0 || depth > 8 || x isa Ptr || x isa Task || x isa IO) && return UInt(0)
    (x isa Symbol || x isa String) && return hash(String(x))
    x isa Module && return hash(module_text(x))
    (x isa Type || x isa Function) &&
        return hash(replace(type_text(Base.inferencebarrier(Core.Typeof(x))), r"#\d+" => "#"))
    isprimitivetype(typeof(x)) && return hash(runtime_text(x))
    is_unordered = x isa Dict || x isa IdDict || x isa Set
    count = is_unordered || x isa Array ? Base.invokelatest(length, x)::Int : 0
    is_unordered && count > 2000 && return UInt(count)
    total = is_unordered ? UInt(1) : UInt(count)
    for part in Base.invokelatest(parts_of, x)::Vector{Any}
        number = digest(part, many, depth + 1)
        total = is_unordered ? total + number : hash(number, total)
    end
    return total
end

function parts_of(@nospecialize(x))
    (x isa Dict || x isa IdDict || x isa Set) && return Base.invokelatest(collect, Any, x)::Vector{Any}
    x isa Array && return Any[x[i] for i in 1:min(length(x)::Int, 2000) if isassigned(x, i)]
    return defined_fields(x)
end

"Return as JSON each name of the package, with whether it is exported and what it holds."
function names_json(root::Module)
    rows = Pair{String,String}[]
    for mod in modules_in(root), name in names(mod; all = true, imported = true)
        '#' in String(name) && continue
        value =
            isdefined(mod, name) && !Base.isdeprecated(mod, name) ?
            string(digest(getglobal(mod, name), Ref(20_000))) : "undefined"
        push!(
            rows,
            module_text(mod) * "." * String(name) =>
                json_array([json(Base.isexported(mod, name)), json(value)])
        )
    end
    return json_object(rows)
end

"""
Return the methods that the package's own source defines, except closures and the bodies of methods with keywords.
"""
function written_methods(folder::String)
    found, packages = Method[], Packages()
    home = findfirst(package -> package.folder == slashes(joinpath(folder, "")), packages.list)
    each_method(
        method ->
            package_of(packages, method.module) == home && current_method(method) === method &&
            push!(found, method)
    )
    return filter!(method -> !occursin("var\"#", call_text(method.sig)), found)
end

"Count the dynamic calls in optimized code that are inside a loop."
function dynamic_in_loops(code::Vector{Any})
    next = successors(code)
    return count(i -> is_dynamic(code[i]) && i in reachable(_ -> false, next, next[i]), 1:length(code))
end

function failing_assertions(code::Inferred)
    return count(1:length(code.source.code)) do i
        call = call_at(code, i)
        call !== nothing && call.types[1] === typeof(typeassert) && call.types[2] !== Union{} &&
            type_of(code, Core.SSAValue(i)) === Union{}
    end
end

function call_json(@nospecialize(interpreter), interpreters::Interpreters, @nospecialize(call), world::UInt)
    met = something(matching_methods(call, world, -1, true), Method[])
    method = dispatch_target(met, call)
    code = method isa Method ? compile(interpreter, method, call, world) : nothing
    fields = ["text" => json(call_text(call))]
    code === nothing && return json_object(
        push!(fields, "fails" => json(method === missing ? "be ambiguous" : "throw a MethodError"))
    )
    code.result === Union{} && return json_object(push!(fields, "fails" => json("always throw")))
    # A closure's type changes with what it captures.
    is_exact = is_resolved(code.result) && !occursin('#', type_text(code.result))
    typed = infer(interpreters, code.instance, world)
    return json_object(
        vcat(
            fields,
            [
                "result" => json(type_text(code.result)),
                "cases" => json(
                    is_exact ? String[type_text(case) for case in Base.uniontypes(code.result)] : String[]
                ),
                "dynamic_in_loops" => json(dynamic_in_loops(code.code)),
                "failing_assertions" => json(typed === nothing ? 0 : failing_assertions(typed))]
        )
    )
end

"""
Answer the `Observe` job in `folder`. Its `calls` are concrete signatures, and its `methods` those whose variables
are wanted.
"""
function write_observation(folder::String, root::Module)
    names, wanted, methods =
        names_json(root), Set(readlines(joinpath(folder, "methods"))), Pair{String,String}[]
    for method in written_methods(pkgdir(root))
        text = call_text(method.sig)
        variables, globals = text in wanted ? variables_json(method) : ("{}", "[]")
        made = constructed_type(method)
        is_own = made !== nothing && Base.moduleroot(made.module) === root
        push!(methods, text => json_array([variables, globals, json(is_own ? String(made.name) : nothing)]))
    end
    scope = scope_of_packages()
    texts = readlines(joinpath(folder, "calls"))
    calls, world = Any[signature_from(scope, text) for text in texts], Base.get_world_counter()
    interpreter, interpreters =
        Core.Compiler.NativeInterpreter(world), Interpreters(Dict{UInt,Any}(), true, CodeInstance[])
    rows = Pair{String,String}[
        texts[i] => call_json(interpreter, interpreters, calls[i], world) for
        i in 1:length(calls) if calls[i] isa DataType
    ]
    write(
        joinpath(folder, "reply"),
        json_object(["names" => names, "methods" => json_object(methods), "calls" => json_object(rows)])
    )
    return nothing
end
