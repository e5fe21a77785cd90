"""This package chooses and orders edits, and has the remedies that describe them."""
