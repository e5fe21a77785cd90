"""This package lays out reports and diffs. Each format has a module, which is imported only when it is asked for."""
