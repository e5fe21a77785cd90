# Plot a damped wave in the terminal: plots.jl [DAMPING]
using UnicodePlots

Base.@kwdef struct Wave
    frequency::Float32 = 2
    damping::Float32 = 0.3
end

(wave::Wave)(t) = exp(-wave.damping * t) * cos(wave.frequency * t)

function peaks(values)
    return [i for i in 2:(length(values) - 1) if values[i - 1] < values[i] > values[i + 1]]
end

function draw(wave, times)
    plot = lineplot(times, wave.(times); title = "A damped wave", name = "signal", width = 50, height = 10)
    tops = peaks(wave.(times))
    scatterplot!(plot, times[tops], wave.(times[tops]); name = "peaks")
    return plot
end

wave = isempty(ARGS) ? Wave() : Wave(; damping = parse(Float32, ARGS[1]))
times = collect(range(0.0f0, 10.0f0; length = 200))
println(wave)
println(draw(wave, times))
println(histogram(map(t -> abs(wave(t)), times); nbins = 6, width = 30))

energy = Dict("second $k" => sum(t -> wave(t)^2, filter(t -> k - 1 <= t < k, times)) for k in 1:4)
names = sort(collect(keys(energy)))
println(barplot(names, [round(energy[name]; digits = 2) for name in names]; width = 30))
