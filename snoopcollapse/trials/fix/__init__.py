"""`fix`: editing scratch copies of a package, and keeping the edits that help."""
