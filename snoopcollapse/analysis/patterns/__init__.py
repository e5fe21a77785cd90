"""This package writes many signatures as a few patterns, with nothing lost."""
