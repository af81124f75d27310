"""Each compiler's driver, and the worker processes that hold them."""
