"""Putting a report together from a trace, and narrowing it."""
