# Unsqueeze: QuantizeLinear … Unsqueeze on float32
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (Unsqueeze) [ShapeInferenceError] Cannot parse data from external tensors. Please load external data into raw data for tensor: c26
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys
from pathlib import Path

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Please load external data into raw' in repr(e) else 125)
import numpy as np
import onnxruntime as ort

model = str(Path(__file__).with_name('model.onnx'))  # its weights are in another file
inputs = {
    'x0': np.array([0.026473101, -2.357126, 1.9953201, -2.0782566, -2.0100522, 2.0679743, 1.2118415, -1.7269429, 2.5729141, 2.8224127, 1.0266482, 0.8127248], "float32").reshape(1, 12),
    'x14': np.array([True, True, False, False, True, False, True, True, True, False, True, True], "bool").reshape(1, 12),
    'x17': np.array(137, "uint8"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
options.add_session_config_entry("session.x64quantprecision", "1")  # no saturation on AVX2
session = ort.InferenceSession(model, options)
outputs = session.run(None, inputs)
