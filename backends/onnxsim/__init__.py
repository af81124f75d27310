"""ONNX Simplifier, a graph optimiser."""
