"""Eager runs of a torch program that tell the reducer what it holds and what it does."""
