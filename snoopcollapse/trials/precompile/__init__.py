"""The `precompile` command's work: why Julia precompiles again, why that takes so long, and how to shorten it."""
