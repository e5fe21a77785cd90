"""How Python and Julia talk.

A job is a file in julia/jobs. It gets a temporary folder with a file for each setting, so nothing is ever quoted as
code, and a list has an item to a line. A job declares those settings as its fields, or in `also_reads`. It writes one reply there, in JSON.
"""
