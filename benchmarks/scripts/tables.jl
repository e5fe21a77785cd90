# Summarize sales by region: tables.jl [ROWS]
using CSV, DataFrames, Statistics

struct Limits
    low::Float64
    high::Float64
end

Base.in(value::Real, limits::Limits) = limits.low <= value <= limits.high

function sales(rows)
    text = IOBuffer()
    println(text, "region,item,units,price")
    for i in 1:rows
        println(text, ("north", "south", "east")[mod1(i, 3)], ",item", i % 7, ",", 3i % 11 + 1, ",", (13i % 50) / 4)
    end
    return CSV.read(take!(text), DataFrame; ntasks = 1)
end

function summarize(table, limits)
    kept = filter(row -> row.price in limits, table)
    return combine(groupby(kept, :region), :revenue => sum => :total, :price => (prices -> round(mean(prices); digits = 2)) => :mean)
end

const ROWS = isempty(ARGS) ? 200 : parse(Int, ARGS[1])

table = sales(ROWS)
transform!(table, [:units, :price] => ((units, price) -> units .* price) => :revenue)
summary = sort(summarize(table, Limits(1, 11)), :total; rev = true)
show(summary)
println()
for row in eachrow(summary)
    println(row.region, ": ", round(100 * row.total / sum(summary.total); digits = 1), "%")
end
CSV.write(stdout, summary)
