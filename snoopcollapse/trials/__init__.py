"""Trying changes and measuring them: `fix` edits a copy of a package, and `heal` builds a startup package."""
