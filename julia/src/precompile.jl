# Precompile the recorder, so that saving a recording compiles next to nothing.
#
# This lists signatures, and does not run an example. Running one would compile all the code twice, which makes the
# first use on each Julia a fifth slower.

"Precompile a call, unless one of the `parts` that it needs did not load."
function precompile_call(name::Symbol, types::Tuple, parts::String...)
    any(part -> haskey(UNLOADED, part), parts) && return nothing
    arguments = map(type -> type isa Symbol ? getglobal(SnoopCollapse, type) : type, types)
    precompile(getglobal(SnoopCollapse, name), arguments) || error("no method of $name takes $arguments")
    return nothing
end

if ccall(:jl_generating_output, Cint, ()) == 1
    precompile_call(:prepare, (String,))
    precompile_call(:save_request, (String, Any))
    precompile_call(:save_request, (String, Any, Any))
    precompile_call(:write_audit, (String, Vector{String}))
    precompile_call(:record_report, (Module, Any, Bool))
    precompile_call(:Finished, (Recording, Vector{String}))
    precompile_call(:save, (String, Any))
    precompile_call(:read_json, (Vector{UInt8},))
    precompile_call(:judge_causes!, (Draft, Graph, :Callers, Float64), "verdicts", "sites")
    precompile_call(:find_uses!, (:Uses, Any, LineNumberNode, Vector{Module}), "dependencies")
    precompile_call(:write_facts, (String, Module, UInt), "facts")
    precompile_call(:write_observation, (String, Module), "facts")
    precompile_call(:run_workload, (String, String), "workload")
    precompile_call(:compiled_json, (Any,), "workload")
    precompile_call(:loaded_json, (Vector{String}, String, Vector{Any}, Float64), "startup")
end
