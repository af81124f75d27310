"""The level `triton-interpret`: the Triton kernels that inductor writes for a GPU, on a CPU."""
