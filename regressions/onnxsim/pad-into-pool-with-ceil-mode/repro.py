# fuse_pad_into_pool: Pad → AveragePool(ceil_mode) on float32
# out has shape [1, 1, 1, 1, 1], expected [1, 1, 1, 2, 1]
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,1,1,1] x) => (float[1,1,1,2,1] out)
   <int64[10] k1 = {0,0,0,0,0,0,0,0,1,0}> {
   a = Pad(x, k1)
   out = AveragePool<ceil_mode = 1, kernel_shape = [1, 1, 1]> (a)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1, 1, 1)}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
assert actual.shape == (1, 1, 1, 2, 1), f"wrong result: {actual.shape}"
