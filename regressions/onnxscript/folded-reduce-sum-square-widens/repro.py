# FoldConstantsPass: ReduceSumSquare on int32
# the optimised model is not valid: [TypeInferenceError] Inferred elem type differs from existing elem type: (7) vs (6)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (int32[1] out)
   <int32[1] k1 = {0}> {
   out = ReduceSumSquare(k1)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
