"""Sizes that may be unknown, and z3, which finds them."""
