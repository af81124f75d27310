"""ONNX Runtime."""

GPU_SETTINGS = {"provider": ("CUDAExecutionProvider", "TensorrtExecutionProvider")}
