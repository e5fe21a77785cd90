"""The three writers of blocks."""
