"""Laying out reports and diffs. Each format has a module, imported only when it is asked for."""
