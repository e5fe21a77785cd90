# Save a small real recording while precompiling, so that saving a user's compiles nothing.

module PrecompileExample
struct Holder
    items::Vector{Any}
end
callee(x) = 1
direct(x) = callee(x)
caller(holder::Holder) = direct(holder.items[1]) + callee(holder.items...)
counter(n) = (n += 1; () -> n)
const TABLE = Dict(:a => Any[1, "b"])
end

function precompile_judging(mod::Module, method::Method)
    world, examples = Base.get_world_counter(), Examples(mod)
    call = only(example_calls!(examples, method.sig, method, [method], 1))
    names_json(mod), variables_json(method), portable_text(call), varied_calls!(examples, method)
    return call_json(
        Core.Compiler.NativeInterpreter(world),
        Interpreters(Dict{UInt,Any}(), true, CodeInstance[]),
        call,
        world
    )
end

if ccall(:jl_generating_output, Cint, ()) == 1
    precompile(PrecompileExample.caller, (PrecompileExample.Holder,))
    mktempdir() do folder
        for (name, text) in (
            "engine" => "julia",
            "packages" => "",
            "preload" => "",
            "mine" => "",
            "bridge" => "",
            "code" => "using Base",
            "sites" => "Inf"
        )
            write(joinpath(folder, name), text)
        end
        raw = start()
        Core.eval(PrecompileExample, :(callee(::Int) = 2))
        stop(raw, nothing)
        Base.invokelatest(save_request, folder, raw)
        prepare(folder)
    end
    # The example cannot reach the code for rejected code and for a workload, so that is precompiled by its
    # signatures.
    haskey(UNLOADED, "revival") || precompile(validate_in_past_world!, (Interpreters, Graph))
    haskey(UNLOADED, "ranges") || precompile(building_places, (Parsed, Package))
    if !any(part -> haskey(UNLOADED, part), ("facts", "verdicts", "sites", "standing"))
        precompile(write_facts, (String, Module, UInt))
        precompile(write_observation, (String, Module))
        precompile_judging(PrecompileExample, only(methods(PrecompileExample.counter)))
    end
    precompile(add_workload!, (Draft, Graph, String))
    haskey(UNLOADED, "workload") || precompile(run_workload, (String, String))
    haskey(UNLOADED, "workload") || precompile(compiled_json, (Any,))
    haskey(UNLOADED, "dependencies") || precompile(dependencies_json, (Draft, Graph))
    haskey(UNLOADED, "startup") || precompile(loaded_json, (Vector{String}, String, Vector{Any}, Float64))
    precompile(flush_open_files, ())
    precompile(add_script!, (Draft, Any, String))
    precompile(write_audit, (String, Vector{String}))
    precompile(record_report, (Module, Any, Bool))
    precompile(Finished, (Recording,))
    precompile(save, (String, Any))
    precompile(read_json, (Vector{UInt8},))
    use_filter(nothing)
    LIVE_BYTES[] = typemax(Int64)
end
