"""This package starts processes, follows what they do, and ends them."""
