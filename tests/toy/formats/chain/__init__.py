"""A toy format: words that each change a vector, applied in turn."""
