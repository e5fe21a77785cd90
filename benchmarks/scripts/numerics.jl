# Fit a curve by Newton's method, and interpolate what is left: numerics.jl [STEPS]
using ForwardDiff, Interpolations, LinearAlgebra, Printf, StaticArrays

struct Samples{T}
    x::Vector{T}
    y::Vector{T}
end

const DAMPING = 1e-3

model(p, x) = p[1] * exp(-p[2] * x) + p[3]

loss(p, samples::Samples) = sum(abs2(model(p, x) - y) for (x, y) in zip(samples.x, samples.y))

function fit(samples, p, steps)
    for _ in 1:steps
        gradient = ForwardDiff.gradient(q -> loss(q, samples), p)
        hessian = ForwardDiff.hessian(q -> loss(q, samples), p)
        p -= (hessian + DAMPING * I) \ gradient
    end
    return p
end

grid = 0.0:0.25:5.0
samples = Samples(collect(grid), [2 * exp(-0.7x) + 0.5 + 0.01 * sin(9x) for x in grid])
best = fit(samples, SVector(1.9, 0.6, 0.4), isempty(ARGS) ? 20 : parse(Int, ARGS[1]))
@printf("a = %.4f, b = %.4f, c = %.4f, loss = %.2e\n", best..., loss(best, samples))

residual = cubic_spline_interpolation(grid, samples.y .- model.(Ref(best), samples.x))
for x in (0.1, 1.3, 4.9)
    @printf("%.1f: %+.5f\n", x, residual(x))
end
