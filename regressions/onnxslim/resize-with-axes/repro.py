# shape_infer: Resize(axes) on float32
# IndexError: list index out of range
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'list index' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 18]>
main () => (float[1,1,1,1] out)
   <float[1,1,1,1] k1 = {1}, int64[2] k2 = {1,1}> {
   out = Resize<axes = [2, 3]> (k1, "", "", k2)
}
""")
inputs = {}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
