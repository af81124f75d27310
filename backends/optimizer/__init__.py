"""What graph optimisers share: they take an ONNX model, and give another."""
