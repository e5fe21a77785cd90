"""`precompile`: why Julia precompiles again, why that takes so long, and how to shorten it."""
