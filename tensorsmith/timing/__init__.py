"""Timing on real workers: what is set against what, and how a slowdown is confirmed."""
