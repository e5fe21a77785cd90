"""Writing the packages that precompile code, for `heal` and for `fix`."""
