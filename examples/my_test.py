"""A compiler's own test, for `tensorsmith record` to listen to."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime

if __name__ == "__main__":
    model = onnx.parser.parse_model(Path(__file__).with_name("gelu.onnxtxt").read_text())
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (y,) = session.run(None, {"x": np.linspace(-3, 3, 16, dtype=np.float32).reshape(2, 8)})
    assert y.shape == (2, 8)
