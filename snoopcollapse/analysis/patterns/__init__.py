"""Writing many signatures as a few patterns, with nothing lost."""
