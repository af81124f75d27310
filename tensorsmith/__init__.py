"""A fuzzer for deep-learning compilers."""
