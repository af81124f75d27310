"""Where in the compiler's source a fault is likely to be."""
