# Make a test of `SnoopCollapse.invalidation_test`.
module SnoopCollapseTestExt

import SnoopCollapse
using Test

function SnoopCollapse.test_invalidations(package::Module; beside = String[], audit::Bool = false,
    max_lost::Union{Nothing,Integer} = nothing, broken::Bool = false)
    @testset "Invalidations in $package" begin
        result = SnoopCollapse.invalidation_test(package, beside, audit, max_lost)
        result.skipped === nothing || println("The test for invalidations is skipped. ", result.skipped)
        result.failure === nothing || broken || println("\n", result.failure, "\n")
        has_no_failing_invalidations = result.failure === nothing
        if result.skipped !== nothing
            @test_skip has_no_failing_invalidations
        else
            @test has_no_failing_invalidations broken = broken
        end
    end
end

end
