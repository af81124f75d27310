"""A compiler of chains."""
