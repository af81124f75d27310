# MaxUnpool(an empty last name)
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running MaxUnpool node. Name:'' Status Message: input count mismatch
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys
from pathlib import Path

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'zero status code returned while running' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

STORED = np.load(Path(__file__).with_name("arrays.npz"))
model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,4,4,8] x, int64[1,4,4,8] y) => (float[1,4,5,9] out) {
   out = MaxUnpool<kernel_shape = [2, 2]> (x, y, "")
}
""")
inputs = {
    'x': STORED["a0"],
    'y': STORED["a1"],
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
options.intra_op_num_threads = 1
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
