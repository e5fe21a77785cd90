"""This package finds what changed between two recordings, whose change it is, and whether the check fails."""
