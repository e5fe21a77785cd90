# julia run.jl OUTPUT SCRIPT...: run scripts that each leave a `recording`. For each, save NAME.capture,
# and write to NAME.oracle what the world ages say was lost, one signature to a line.
using SnoopCollapse
include("oracle.jl")

function run_script(output, script)
    name = splitext(basename(script))[1]
    scenario = Core.eval(Main, :(module $(Symbol(:Scenario_, name)) using SnoopCollapse end))
    Base.include(scenario, script)
    recording = Base.invokelatest(getglobal, scenario, :recording)
    loaded = [id for (id, mod) in Base.loaded_modules if !(mod in recording.loaded)]
    lost = Base.invokelatest(Oracle.lost, recording.first_world, recording.last_world, loaded)
    write(joinpath(output, name * ".oracle"), join(SnoopCollapse.json(SnoopCollapse.call_text(i.specTypes)) * "\n" for i in lost))
    Base.invokelatest(SnoopCollapse.save, joinpath(output, name * ".capture"), recording; sites = Inf)
end

foreach(script -> run_script(ARGS[1], script), ARGS[2:end])
