# ClipQuantRewrite: Neg → Clip → QuantizeLinear on float32
# [ONNXRuntimeError] : 1 : FAIL : Exception during initialization: clip_quantizelinear.cc:79 Unexpected data type for QuantizeLinear input y_zero_point of 22
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys
from pathlib import Path

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Unexpected data type for QuantizeLinear input' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.load(Path(__file__).with_name('model.onnx'))
inputs = {'x': np.array([1.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['ClipQuantRewrite']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
