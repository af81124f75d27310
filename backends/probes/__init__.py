"""Probes: bytes that a compiler's code sets as it runs. They need only Python and numpy."""
