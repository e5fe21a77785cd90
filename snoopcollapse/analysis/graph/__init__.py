"""This package holds the graph of every path to each invalidation, and simulates edits on it."""
