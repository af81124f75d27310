"""The code that runs beside a compiler, perhaps under the user's own interpreter.

It imports nothing else of ours, and needs only Python 3.10, numpy and what the compiler needs.
A driver imports its compiler when it is instantiated, so its declarations can be read without it.
"""
