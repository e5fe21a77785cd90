"""This package tries changes and measures them, for `fix`, `heal` and `precompile`."""
