"""This package turns a trace into a report: it builds the graph, collapses causes into groups, plans edits and
compares reports.
"""
