"""This package builds a report from a trace, and narrows it."""
