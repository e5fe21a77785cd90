"""Choosing and ordering edits, and the remedies that describe them."""

from snoopcollapse import moved

moved.forward(__name__, "analysis.plan.planner")
