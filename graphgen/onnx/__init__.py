"""ONNX graphs: making, reading, changing and evaluating them."""
