"""This package finds where the seconds of a run go, and what would give them back."""
