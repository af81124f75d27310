"""Mutants of a torch program, a user's or a generated one."""
