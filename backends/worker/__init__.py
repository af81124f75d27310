"""The code that runs beside a compiler, perhaps under the user's own interpreter.

It and the drivers import nothing else of ours, and need only Python 3.10, numpy and the compiler.
A driver imports its compiler when it is instantiated, so its declarations can be read without it.
"""
