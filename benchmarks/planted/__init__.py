"""One-line faults to plant in real compilers, each with a program that it breaks."""
