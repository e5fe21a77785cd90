using __TOOLS__: @compile_workload

# Runs while the package precompiles, so that the code which it needs is cached.
@compile_workload __OPENING__
__BLOCK__
end
