# FoldConstantsPass: Slice on int64, unless Slice has no steps
# the optimised model is not valid: [ShapeInferenceError] Inferred shape and existing shape differ in dimension 0: (0) vs (1)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (int64[1] out)
   <int64[1] k1 = {-601}, int64[1] k2 = {3}, int64[1] k3 = {-2}, int64[1] k4 = {-2}> {
   out = Slice(k2, k3, k1, "", k4)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
