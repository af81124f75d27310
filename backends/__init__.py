"""Compilers, a folder each, and the worker processes that hold them."""
