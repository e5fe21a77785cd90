"""This package finds a Julia, fetches one, and starts it."""
