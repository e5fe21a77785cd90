"""The `fix` command's work: it edits scratch copies of a package, and keeps the edits that help."""
