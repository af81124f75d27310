"""Naming and reducing the programs that are about Python, and not about tensors."""
