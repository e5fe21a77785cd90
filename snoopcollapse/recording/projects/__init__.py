"""Projects, clones, git revisions, and the scratch environments in which they are resolved."""
