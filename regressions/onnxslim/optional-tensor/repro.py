# shape_infer: Optional → OptionalGetElement on int32
# UnboundLocalError: cannot access local variable 'onnx_tensor' where it is not associated with a value
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'where it is not associated with' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 15]>
main (int32[1] x) => (int32[1] out) {
   a = Optional(x)
   out = OptionalGetElement(a)
}
""")
inputs = {'x': np.array([8], "int32")}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
