# This file stands in for a package's test/runtests.jl. It runs that file inside one test set, so that a failure
# does not end the run, and writes down each test that did not pass.
module SnoopCollapseSuite

include("../src/record/evaluate.jl")
include("projects.jl")
include("reply.jl")

const Test = standard_library("Test", "8dfed614-e22c-5e08-85e1-65c5234f0b40")

one_line(text) = join(split(string(text)), " ")

"""
Add the failures in a test set to `found`. An error outside any `@test` is noted as having stopped the rest of its
set.
"""
function failures!(found, set, path)
    for result in set.results
        if result isa Test.AbstractTestSet
            inner = hasproperty(result, :description) ? "$path/$(result.description)" : path
            hasproperty(result, :results) && failures!(found, result, inner)
        elseif result isa Test.Error && result.test_type === :nontest_error
            detail = "an error in the test set at $(one_line(result.source.file)):$(result.source.line)"
            isempty(path) && (detail = "an error outside any test set")
            message = one_line(first(split(result.backtrace, "Stacktrace")))
            push!(found, (; kind = "stopped", test_sets = one_line(path), detail, message))
        elseif result isa Test.Fail || result isa Test.Error
            detail = "$(one_line(result.source.file)):$(result.source.line)"
            push!(found, (; kind = "failed", test_sets = one_line(path), detail))
        end
    end
    return found
end

const outermost = Ref{Any}(nothing)

run_all(code, file) = Test.@testset "runtests.jl" begin
    outermost[] = Test.get_testset()
    evaluate(code, file, file)
end

function run(folder, file)
    try
        run_all(read(joinpath(folder, "runtests"), String), file)
    catch problem
        problem isa Test.TestSetException || rethrow()
    end
    write(joinpath(folder, "results"), json(failures!(Any[], outermost[], "")))
end

end
