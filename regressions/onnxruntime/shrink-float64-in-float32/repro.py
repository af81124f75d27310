# Shrink on float64
# out[0] is -2.114577531814575, expected -2.1145775469698425; allowed -2.1145775469698487 to -2.1145775469698362; 1 of 1 elements outside; precision=float16 or tf32 would explain it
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
main (double[1] x) => (double[1] out) {
   out = Shrink(x)
}
""")
inputs = {'x': np.array([-2.1145775469698425], "float64")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([-2.1145775469698425], "float64")
np.testing.assert_allclose(actual, expected, rtol=1e-10, atol=1e-10, err_msg="wrong result")
