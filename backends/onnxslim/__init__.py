"""OnnxSlim, a graph optimiser."""
