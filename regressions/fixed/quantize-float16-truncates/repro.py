# QuantizeLinear on float16
# out[0] is 5, expected 6; 1 of 1 elements outside; precision=bfloat16 would explain it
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
<ir_version: 9, opset_import: ["" : 19]>
main (float16[1] x) => (uint8[1] out)
   <float16 k1 = {12683}> {
   out = QuantizeLinear(x, k1)
}
""")
inputs = {'x': np.array([1.0], "float16")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([6], "uint8")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
