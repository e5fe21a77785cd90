# Julia loads this file in the process in which it precompiles a package. It times the package's top-level
# statements, by having the parser put a call before each. A module of ours would end up in the package's cache,
# so everything here is local. Julia lets Main have closures only while it does not know that it is precompiling.
let offset = fieldoffset(Base.JLOptions, Base.fieldindex(Base.JLOptions, :incremental))
    unsafe_store!(cglobal(:jl_options, Int8) + offset, 0)
end

let folder = ENV["SNOOPCOLLAPSE_STATEMENTS"]
    # Return the CPU time of this process. On Windows `clock` would give the time on the wall.
    function cpu()
        Sys.iswindows() || return ccall(:clock, Clong, ()) / 1e6
        created, ended, system, user = (Ref(UInt64(0)) for _ in 1:4)
        ccall(:GetProcessTimes, stdcall, Cint, (Int, Ref{UInt64}, Ref{UInt64}, Ref{UInt64}, Ref{UInt64}),
            -1, created, ended, system, user)
        return (system[] + user[]) / 1e7
    end
    began = cpu()
    files, marks = String[], Any[]
    push!(Base.include_callbacks, (_, file) -> push!(files, file))
    mark(place::LineNumberNode) = (push!(marks, place, time_ns()); nothing)
    marking(place::LineNumberNode) = Expr(:call, mark, QuoteNode(place))

    # A documented module is an argument of a macro.
    function add_marks!(code::Expr)
        statements = code.head === :module ? (code.args[end]::Expr).args : code.args
        for i in length(statements):-1:1
            part = statements[i]
            part isa Expr && (part.head === :module || part.head === :macrocall) && add_marks!(part)
            part isa LineNumberNode && code.head !== :macrocall && i < length(statements) &&
                !(statements[i + 1] isa LineNumberNode) && insert!(statements, i + 1, marking(part))
        end
        code.head === :module && push!(statements, marking(LineNumberNode(0, :end)))
    end

    function parse_with_marks(parse, text, file, line, offset, rule)
        parsed = parse(text, file, line, offset, rule)
        is_included = rule === :all && !isempty(files) && file == files[end]
        is_included && parsed[1] isa Expr && add_marks!(parsed[1]::Expr)
        return parsed
    end
    # Loading runs in an older world.
    with_marks(parse) = Base.JuliaSyntax.fix_world_age(
        (arguments...) -> parse_with_marks(parse, arguments...),
        Base.get_world_counter()
    )
    if isdefined(Meta, :parser_for_module)  # where each module has a parser of its own
        world = Base.get_world_counter()
        usual(mod) = Base.invoke_in_world(world, Meta.parser_for_module, mod)
        @eval Meta.parser_for_module(mod::Module) = $with_marks($usual(mod))
    else
        Core._setparser!(with_marks(Core._parse))
    end

    # The report's first line has the CPU time, and that of setting this up. Each other line has nanoseconds, a
    # line's number and its file.
    setting_up = Ref(0.0)
    function report()
        spent = cpu() - setting_up[]
        isempty(files) || open(joinpath(folder, string(Base._crc32c(files[1]))), "w") do io
            write(io, string(spent), " ", string(setting_up[]), "\n")
            for i in 1:2:(length(marks) - 2)
                place, nanoseconds = marks[i]::LineNumberNode, marks[i + 3]::UInt64 - marks[i + 1]::UInt64
                nanoseconds > 5 * 10^7 && place.line > 0 &&
                    write(io, string(nanoseconds), " ", string(place.line), " ", String(place.file::Symbol), "\n")
            end
        end
    end
    Base.postoutput(report)

    # All this is compiled now, so that the package is not charged for it.
    Base.invokelatest(report)
    Base.invokelatest(Base.include_callbacks[end], Main, "warm-up")
    include_string(Main, "nothing\nnothing", "warm-up")
    empty!(files), empty!(marks)
    setting_up[] = cpu() - began
end

let offset = fieldoffset(Base.JLOptions, Base.fieldindex(Base.JLOptions, :incremental))
    unsafe_store!(cglobal(:jl_options, Int8) + offset, 1)
end
