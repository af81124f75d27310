"""One case on one back end, and what other builds and compilers say of the result."""
