# FuseMaxMinToClip: Max → Min on int64, unless Max has no input 2
# ValueError: zero-size array to reduction operation minimum which has no identity
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import traceback

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'size array to reduction operation minimum' in str(traceback.format_exception(*e)) else 125)
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (int64 out)
   <int64 k1 = {16}, int64 k2 = {-9}, int64 k3 = {-3}> {
   a = Max(k1, k2, k3)
   out = Min(a)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
