"""The graph with every path to each invalidation, and the one simulation of an edit on it."""
