"""ONNX Script's optimiser, which PyTorch's ONNX exporter runs by default."""
