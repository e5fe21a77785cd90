"""Choosing and ordering edits, and the remedies that describe them."""
