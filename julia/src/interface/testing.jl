# The part of `test_invalidations` that does not need Test. ext/SnoopCollapseTestExt.jl has the rest.

"""
    using Test
    SnoopCollapse.test_invalidations(MyPackage; beside = [], audit = false, max_lost = nothing, broken = false)

Load `MyPackage` in a fresh Julia with the test environment, and test what that invalidates. The test fails

- if a method of the package invalidates code, and is type piracy or overwrites another;
- if a poorly inferred call in the package is invalidated by the packages `beside`, which are loaded after it;
- with `audit = true`, if such a call would be invalidated by the widely used packages of the census;
- if more than `max_lost` method instances are invalidated in all, not counting the audit.

A failure prints the lines to change, and how to accept them in the package's `snoopcollapse.toml`. With
`broken = true` a failure is expected, as for `@test_broken`. On a Julia that fails the self-check the test is skipped.
"""
function test_invalidations(@nospecialize(package); keywords...)
    package isa Module || throw(ArgumentError("test_invalidations takes a package's module, not a $(typeof(package))"))
    return error("test_invalidations needs Test: run `using Test` first")
end

"Run the test, and return the command's answer: why it was `skipped`, or the text of its `failure`, or neither."
function invalidation_test(package::Module, @nospecialize(beside), audit::Bool, max_lost::Union{Nothing,Integer})
    folder = Base.moduleroot(package) === package ? pkgdir(package) : nothing
    folder === nothing && throw(ArgumentError("$package is not a package, so a fresh Julia cannot load it"))
    max_lost === nothing || max_lost >= 0 || throw(ArgumentError("max_lost cannot be negative"))
    return ask("Test", "package" => setting_json(package), "folder" => json(folder),
        "beside" => setting_json(beside isa Union{AbstractVector,Tuple} ? beside : [beside]), "audit" => json(audit),
        "max_lost" => json(max_lost === nothing ? nothing : Int(max_lost)), "settings" => settings_json((;)),
        "screen" => screen_json(IOContext(stdout, :limit => false)))::Fields
end
