"""Near misses: a graph that a rewrite matches, bent until the rewrite should leave it alone."""
