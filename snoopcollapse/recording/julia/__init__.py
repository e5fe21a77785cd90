"""Finding a Julia, fetching one, and starting it."""
