# Precompile packages into the first depot, as many at once as there are cores, and time each.
# A line of `order` has a name, a UUID, whether it is an extension, and the earlier lines that it waits for.
module SnoopCollapseTimePrecompiling
include("../shared/interpreted.jl")

for file in ("shared/request", "shared/reply", "src/internals/cache_files")
    include("../$file.jl")
end

const TIMER = joinpath(Base.source_dir(), "..", "src", "internals", "time_statements.jl")

function timed(id::Base.PkgId, extensions)
    announce("precompile " * id.name)
    path, output = mktemp(folder)
    began = time()
    is_cached = try
        precompile_after(TIMER, id, extensions, output) isa Tuple
    catch problem
        problem isa ErrorException || rethrow()
        nothing
    end
    seconds = time() - began
    close(output)
    written = something(setting(string(Base._crc32c(abspath(Base.locate_package(id))))), "$seconds 0\n")
    times, statements = split(written, '\n'; limit = 2)
    cpu_seconds, setting_up = parse.(Float64, split(times))
    return (; seconds = seconds - setting_up, cpu_seconds, is_cached, statements, printed = read(path, String))
end

attempt() do
    interpret_base()
    ENV["SNOOPCOLLAPSE_STATEMENTS"] = folder
    allow_loading_first(TIMER)
    cores, tasks, extensions = Base.Semaphore(Sys.CPU_THREADS), Task[], Any[]
    for line in listed("order")
        name, uuid, kind, earlier... = split(line)
        id, waits = Base.PkgId(tryparse(Base.UUID, uuid), name), parse.(Int, earlier) .+ 1
        push!(extensions, kind == "extension" ? id : nothing)
        loadable = kind == "extension" ? Base.PkgId[filter(!isnothing, extensions[waits])...] : nothing
        task = @async begin
            foreach(wait, tasks[waits])
            Base.acquire(() -> Base.invokelatest(timed, id, loadable), cores)
        end
        push!(tasks, task)
    end
    reply(Any[fetch(task) for task in tasks])
end

end
