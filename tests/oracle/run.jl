# julia run.jl OUTPUT quick|log SCRIPT...: run scripts that each leave a `recording`. For each, save
# NAME.capture, and write to NAME.oracle what the world ages say was lost, one signature to a line.
# With the log on Julia 1.12, NAME.logged and NAME.paths get what witness.jl finds.
import SnoopCollapse
include("oracle.jl")
include("witness.jl")

const OUTPUT, WITH_LOG = ARGS[1], ARGS[2] == "log"

macro snoopr(code)
    return :(SnoopCollapse.record($__module__, $(QuoteNode(code)), WITH_LOG))
end

function run_script(script)
    name = splitext(basename(script))[1]
    list(suffix, instances) =
        write(joinpath(OUTPUT, name * suffix), join(SnoopCollapse.json(SnoopCollapse.call_text(i.specTypes)) * "\n" for i in instances))
    scenario = Core.eval(Main, :(module $(Symbol(:Scenario_, name)) using Main: @snoopr end))
    Base.include(scenario, script)
    recording = Base.invokelatest(getglobal, scenario, :recording)
    loaded = [id for (id, mod) in Base.loaded_modules if !(mod in recording.loaded)]
    list(".oracle", Base.invokelatest(Oracle.lost, recording.first_world, recording.last_world, loaded))
    if WITH_LOG && VERSION >= v"1.12"
        list(".logged", Base.invokelatest(Witness.logged, recording))
        list(".paths", Base.invokelatest(Witness.with_a_path, recording))
    end
    Base.invokelatest(SnoopCollapse.save, joinpath(OUTPUT, name * ".capture"), recording; sites = Inf)
end

foreach(run_script, ARGS[3:end])
