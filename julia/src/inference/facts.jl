# Find what `fix` must know before it edits a package. That is the syntax of its files, and the inferred types of
# the calls in some of its methods. Each method is inferred in every specialization that could run.

"The calls of one function in one statement, over all specializations of the methods around it."
mutable struct CallFacts
    const mod::Module
    const signatures::Vector{Any}
    const results::Vector{Any}
    is_static::Bool  # whether any of them is resolved when it is compiled
    methods::Int     # the most methods that inference follows one of them into
end

const MOST_FOLLOWED, MOST_PROVEN = 3, 32

function note_calls!(found::Dict{Tuple{Symbol,Int,String},CallFacts}, code::Inferred, world::UInt)
    for i in 1:length(code.source.code)
        call, place = call_at(code, i), location(code, i)
        (call === nothing || place === nothing || isempty(called_name(call))) && continue
        signature = tuple_type(call.types)
        signature === nothing && continue
        facts = get!(
            () -> CallFacts(code.method.module, Any[], Any[], false, 0),
            found,
            (place[1], place[2], called_name(call))
        )
        resolved = subtype(call.types[1], Core.Builtin) || all(is_resolved, call.types)
        met =
            resolved ? Method[] :
            something(matching_methods(signature, world, MOST_FOLLOWED, false), Method[])
        facts.methods = max(facts.methods, length(met))
        is_dispatched_to(code.instance) || continue
        facts.is_static |= resolved || length(met) == 1 && met[1].nospecialize != 0
        any(other -> other === signature, facts.signatures) || push!(facts.signatures, signature)
        result = type_of(code, Core.SSAValue(i))
        later = resolved || result === Any ? Any[] : later_results(signature, world)
        for type in pushfirst!(later, result)
            type === Union{} || any(other -> other === type, facts.results) || push!(facts.results, type)
        end
    end
end

function inferred_results(@nospecialize(signature))
    found = Base.invokelatest(Base.code_typed_by_type, signature; optimize = false)::Vector{Any}
    return Any[getfield(found[i], :second) for i in 1:length(found)]
end

"""
Return the types that a call returns once the other packages have added their methods. The list is empty if they
have added none.
"""
function later_results(@nospecialize(signature), world::UInt)
    met = matching_methods(signature, Base.get_world_counter(), MOST_PROVEN, false)
    return met === nothing ? Any[Any] :
           any(method -> method.primary_world > world, met) ? inferred_results(signature) : Any[]
end

"Return `type` as code in `mod` can write it, or `nothing`."
function spelling(@nospecialize(type), mod::Module)
    text = Base.invokelatest(sprint, show, type; context = :module => mod)::String
    (length(text) > 40 || occursin(r"#| where |typeof", text)) && return nothing
    return try
        Core.eval(mod, Meta.parse(text)) == type
    catch
        ; false
    end ? text : nothing
end

"""
Return the assertion that keeps all that inference knows of a result today.

It is empty if inference knows nothing, and `nothing` if no assertion will do.
"""
function result_text(facts::CallFacts)
    type = reduce(typejoin, facts.results; init = Union{})
    length(facts.results) == 1 && is_resolved(facts.results[1]) &&
        return spelling(facts.results[1], facts.mod)
    any(is_resolved, facts.results) && return nothing
    (type === Any || type === Union{}) && return ""
    body = Base.unwrap_unionall(type)
    text = spelling(type, facts.mod)
    return text === nothing && body isa DataType ? spelling(body.name.wrapper, facts.mod) : text
end

"""
Return the one concrete type that every method of these calls' function returns, if all of them are the package's
own.
"""
function proven_text(facts::CallFacts, world::UInt)
    any(is_abstract, facts.results) || return nothing
    types = Any[]
    for narrow in facts.signatures
        # A specialization that does not exist yet may call any of the function's methods.
        signature =
            Core.apply_type(Tuple, parameters(narrow)[1], fill(Any, length(parameters(narrow)) - 1)...)
        met, name = matching_methods(signature, world, MOST_PROVEN, false), family(signature)
        (
            met !== nothing && name isa Core.TypeName &&
            all(
                Base.moduleroot(mod) === Base.moduleroot(facts.mod) for
                mod in [name.module; [m.module for m in met]]
            )
        ) ||
            return nothing
        append!(types, inferred_results(signature))
    end
    filter!(type -> type !== Union{}, types)
    return !isempty(types) && isconcretetype(types[1]) && all(type -> type === types[1], types) ?
           spelling(types[1], facts.mod) : nothing
end

"""
Answer the `Inspect` job in `folder`, for the package `mod`.

Code that was valid in the world `early`, before other packages loaded, is inferred in that world.
"""
function write_facts(folder::String, mod::Module, early::UInt)
    root, files = pkgdir(mod)::String, readlines(joinpath(folder, "files"))
    trees = Pair{String,String}[]
    for file in files
        tree = try
            parse_text(read(joinpath(root, file), String), early)
        catch
            ; nothing
        end
        tree === nothing || push!(trees, file => syntax_json(tree))
    end
    wanted = Set{Tuple{String,Int}}()
    for entry in readlines(joinpath(folder, "methods"))
        file, line = read(joinpath(folder, entry, "file"), String), read(joinpath(folder, entry, "line"), String)
        push!(wanted, (file, parse(Int, line)))
    end
    names = Dict(Symbol(normpath(joinpath(root, file))) => file for file in files)
    found, interpreters, methods = Dict{Tuple{Symbol,Int,String},CallFacts}(), Interpreters(true), Method[]
    each_method(
        method ->
            method isa Method && haskey(names, method.file) &&
            (names[method.file], Int(method.line)) in wanted && push!(methods, method)
    )
    for method in methods, instance in specializations_of(method)
        world =
            any(code -> code.min_world <= early <= code.max_world, cached_code(instance)) &&
            method.primary_world <= early ? early : Base.get_world_counter()
        code =
            isdefined(method, :generator) || isempty(cached_code(instance)) ? nothing :
            infer(interpreters, instance, world)
        code === nothing || note_calls!(found, code, world)
    end
    filter = DataFilter(Packages(), String[], false)
    # An assertion is written into the package, so it must not name a type that the workload made from its data.
    is_private(facts::CallFacts) = any(i -> holds_data(filter, facts.results[i]), 1:length(facts.results))
    calls = String[
        json_object([
            "file" => json(names[file]), "line" => json(line), "name" => json(name),
            "signatures" => json(length(facts.signatures)),
            "static" => json(facts.is_static), "methods" => json(facts.methods),
            "result" => json(is_private(facts) ? nothing : result_text(facts)),
            "proven" => json(proven_text(facts, Base.get_world_counter()))])
        for ((file, line, name), facts) in found if haskey(names, file)
    ]
    subjects = subjects_json(mod, names, methods, Set(readlines(joinpath(folder, "functions"))), filter)
    write(
        joinpath(folder, "reply"),
        json_object(["trees" => json_object(trees), "calls" => json_array(calls), "subjects" => subjects])
    )
    return nothing
end
