"""IREE, through its ONNX importer."""
