"""This package finds projects, clones and git revisions, and makes the scratch environments in which they are
resolved.
"""
