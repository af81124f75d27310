# Mod(fmod) on uint64
# out[0] is 0, expected 6; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (uint64[1] x, uint64[1] y) => (uint64[1] out) {
   out = Mod<fmod = 1> (y, x)
}
""")
inputs = {
    'x': np.array([8], "uint64"),
    'y': np.array([18446744073709551614], "uint64"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([6], "uint64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
