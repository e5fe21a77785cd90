# Time a workload or a script while it runs, by the clock and by Julia's compile timer, and list what is inferred.
# The jobs include this file before they run the user's code, so it has no docstrings and no generic code.

include("../../templates/loads.jl")

# From 1.12 on each CodeInstance has its own times. Before that, inference times each frame, and
# native code is timed only per entry into the compiler.
const CODE_HAS_TIMES = hasfield(Core.CodeInstance, :time_infer_self)

function log_inference()
    if CODE_HAS_TIMES
        inferred = Any[]
        ccall(:jl_set_newly_inferred, Cvoid, (Any,), inferred)
        return inferred, nothing
    end
    path, dump = mktemp(; cleanup = false)
    Core.Compiler.Timings.reset_timings()
    ccall(:jl_dump_compiles, Cvoid, (Ptr{Cvoid},), dump.handle)
    Core.Compiler.__set_measure_typeinf(true)
    return Core.Compiler.Timings._timings[1].children, (path, dump)
end

function mark!(watch)
    compiled = Base.cumulative_compile_time_ns()
    push!(watch.marks, time_ns(), compiled[1], compiled[2], length(watch.inferred) % UInt64)
    push!(watch.progress, length(watch.loads) ÷ 2, watch.trace === nothing ? 0 : filesize(watch.trace))
    return nothing
end

# Where each module has a parser of its own, this is its name there.
const OWN_PARSER = Symbol("#_internal_julia_parse")

has_own_parser() = Base.invokelatest(isdefined, Main, OWN_PARSER)

parser_of_main() = has_own_parser() ? Base.invokelatest(getglobal, Main, OWN_PARSER) : Core._parse

set_parser_of_main(parser) =
    has_own_parser() ? Core.eval(Main, Expr(:const, Expr(:(=), OWN_PARSER, parser))) : Core._setparser!(parser)

# Have the next file that is parsed note, before each top-level statement, its line and how much has been inferred.
function mark_statements(watch)
    isdefined(Base, :JuliaSyntax) || return nothing
    usual = parser_of_main()
    function parse_once(text, file, line, offset, rule)
        set_parser_of_main(usual)
        parsed = usual(text, file, line, offset, rule)
        code = parsed[1]
        code isa Expr && code.head === :toplevel || return parsed
        marked = Any[]
        for part in code.args
            push!(marked, part)
            part isa LineNumberNode || continue
            push!(marked, Expr(:call, push!, watch.statements, part.line))
            push!(marked, Expr(:call, push!, watch.statements, Expr(:call, length, watch.inferred)))
        end
        code.args = marked
        return parsed
    end
    # Julia runs a script from an older world.
    return set_parser_of_main(Base.JuliaSyntax.fix_world_age(parse_once, Base.get_world_counter()))
end

# Make a stopwatch. Its `marks` has four numbers for the start, for each beginning and end of loading, and for the
# end. Its `progress` has two numbers for each of those moments: how many packages had been asked for, and the
# size of the file `trace` of --trace-compile. Its `loads` has those packages, as `package_loads` takes them.
#
# Seeing the loads replaces a method of Base, so `sees_loads` is only for a process that ends with the recording.
function new_stopwatch(sees_loads::Bool, trace::Union{Nothing,String} = nothing)
    variables = copy(ENV)
    inferred, dump = log_inference()
    watch = (;
        marks = UInt64[],
        progress = Int[],
        loads = Any[],
        statements = Int[],
        variables,
        trace,
        depth = Ref(0),
        thrown = Any[],  # what ended a script, if anything did
        inferred,
        dump
    )
    sees_loads || return watch
    world = Base.get_world_counter()
    Core.eval(
        @__MODULE__,
        :(Base.require(into::Module, name::Symbol) = $timed_require($watch, $world, into, name))
    )
    return watch
end

function timed_require(watch, world::UInt, into::Module, name::Symbol)
    (watch.depth[] += 1) == 1 && mark!(watch)
    try
        around = watch.depth[] == 1 && Base.moduleroot(into) === Main ? surroundings() : nothing
        loaded = Base.invoke_in_world(world, Base.require, into, name)
        around === nothing || push!(push!(watch.loads, Base.PkgId(loaded)), around)
        return loaded
    finally
        (watch.depth[] -= 1) == 0 && mark!(watch)
    end
end

function last_mark!(watch)
    watch.depth[] == 0 && mark!(watch)
    watch.depth[] += 2  # so that nothing later is marked
    return nothing
end

function start_stopwatch(watch)
    Base.cumulative_compile_timing(true)
    # Our own calls are compiled here, and not on the clock.
    mark_statements(watch)
    Base.invokelatest(include_string, Main, "nothing")  # packages invalidate it, and would take us along
    mark_statements(watch)
    last_mark!(watch)
    watch.depth[] = 0
    empty!(watch.statements)
    empty!(watch.marks)
    empty!(watch.progress)
    mark!(watch)
end

function stop_stopwatch(watch)
    last_mark!(watch)
    Base.cumulative_compile_timing(false)
    CODE_HAS_TIMES && return ccall(:jl_set_newly_inferred, Cvoid, (Any,), nothing)
    Core.Compiler.__set_measure_typeinf(false)
    ccall(:jl_dump_compiles, Cvoid, (Ptr{Cvoid},), C_NULL)
    return close(watch.dump[2])
end
