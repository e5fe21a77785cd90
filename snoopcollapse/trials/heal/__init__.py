"""The `heal` command's work: it writes a startup package and times it."""
