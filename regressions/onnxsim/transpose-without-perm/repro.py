# fuse_transpose_into_gemm: Transpose → Gemm on float32
# RuntimeError: /project/third_party/onnx/onnx/common/ir.h:291: find: Assertion `!required || it != values_.end()` failed: required undefined attribute 'perm'
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'required undefined attribute' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1] x) => (float[1,1] out)
   <float[1,1] k1 = {1}> {
   a = Transpose(x)
   out = Gemm(a, k1)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1)}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
