"""The sections of a report, and of other results. Each builds its blocks once, for every format."""
