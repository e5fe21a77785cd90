# Precompile packages into the first depot, as many at once as there are cores, and time each.
module SnoopCollapseTimePrecompiling
include("../shared/interpreted.jl")

for file in ("shared/request", "shared/reply", "shared/clock", "src/internals/cache_files")
    include("../$file.jl")
end

const TIMER = joinpath(Base.source_dir(), "..", "src", "internals", "time_statements.jl")

"Read one of the lines that time_statements.jl writes."
function slow_statement(text)
    nanoseconds, line, file = split(text, ' '; limit = 3)
    return (; file, line = parse(Int, line), seconds = parse(Int, nanoseconds) / 1e9)
end

function timed(id::Base.PkgId, extensions)
    announce("precompile " * id.name)
    path, output = mktemp(folder)
    is_cached = nothing
    seconds = seconds_of() do
        try
            is_cached = precompile_after(TIMER, id, extensions, output) isa Tuple
        catch problem
            problem isa ErrorException || rethrow()
        end
    end
    close(output)
    written = something(setting(string(Base._crc32c(abspath(Base.locate_package(id))))), "$seconds 0\n")
    lines = split(written, '\n'; keepempty = false)
    cpu_seconds, setting_up = parse.(Float64, split(lines[1]))
    statements = Any[slow_statement(line) for line in lines[2:end]]
    return (; seconds = seconds - setting_up, cpu_seconds, is_cached, statements, printed = read(path, String))
end

attempt() do
    interpret_base()
    ENV["SNOOPCOLLAPSE_STATEMENTS"] = folder
    allow_loading_first(TIMER)
    cores, tasks, extensions = Base.Semaphore(Sys.CPU_THREADS), Task[], Any[]
    for entry in listed("order")
        id = Base.PkgId(tryparse(Base.UUID, something(setting("$entry/uuid"), "")), setting("$entry/name"))
        waits, is_extension = parse.(Int, listed("$entry/waits_for")) .+ 1, setting("$entry/is_extension") !== nothing
        push!(extensions, is_extension ? id : nothing)
        loadable = is_extension ? Base.PkgId[filter(!isnothing, extensions[waits])...] : nothing
        task = @async begin
            foreach(wait, tasks[waits])
            Base.acquire(() -> Base.invokelatest(timed, id, loadable), cores)
        end
        push!(tasks, task)
    end
    reply(Any[fetch(task) for task in tasks])
end

end
