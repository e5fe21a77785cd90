# jobs/time_imports.jl includes this file alone.

"Switch on what `@time_imports` does, and compile its printing first, so that this is not timed."
function time_imports()
    if isdefined(Base, :print_time_imports_report)
        Base.print_time_imports_report(Base)
        Base.print_time_imports_report_init(Base)
    else
        print(lpad(round(1.0; digits = 1), 9), " ms  ")
        printstyled(Base.Ryu.writefixed(1.0, 2); color = :light_black)
        println()
    end
    flush(stdout)
    truncate(stdout, 0)
    Base.TIMING_IMPORTS[] = 1
end
