"""Choosing a campaign's graphs by what earlier ones reached.

`guide` runs in the coordinator and remembers; `supply` runs in a job and makes the graphs.
"""
