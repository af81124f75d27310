# CastRule: ConstantOfShape → Cast on int64
# the optimised model is not valid: [ShapeInferenceError] (op_type:ConstantOfShape, node name: node_ConstantOfShape_0): output has unsupported type tensor(bfloat16)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (bfloat16[6] out)
   <int64[1] k1 = {6}> {
   a = ConstantOfShape(k1)
   out = Cast<to = 16> (a)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
