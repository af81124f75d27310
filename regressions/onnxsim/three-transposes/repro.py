# fuse_consecutive_transposes: Transpose, Transpose, Transpose on float32
# RuntimeError: /project/third_party/onnx-optimizer/onnxoptimizer/pass.h:332: tryReplacingAllUsesWith: Assertion `oldNode->outputs().size() == newNode->outputs().size()` failed.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'tryReplacingAllUsesWith' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1] x, float[1] y) => (float[1] out, float[1] out1) {
   a = Transpose(x)
   out = Transpose(y)
   out1 = Transpose(a)
}
""")
inputs = {
    'x': np.array([1.0], "float32"),
    'y': np.array([1.0], "float32"),
}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
