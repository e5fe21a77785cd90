"""This package writes the Julia packages that precompile code, for `heal` and for `fix`."""
