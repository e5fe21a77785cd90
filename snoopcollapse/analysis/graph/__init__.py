"""The graph with every path to each invalidation, and the one simulation of an edit on it."""

from snoopcollapse import moved

moved.forward(__name__, "analysis.trees.callers", "analysis.trees.export")
