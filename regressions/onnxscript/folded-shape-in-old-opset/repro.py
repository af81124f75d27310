# FoldConstantsPass: Shape on float32
# the optimised model is not valid: Unrecognized attribute: value_ints for operator Constant ==> Context: Bad node spec for node. Name: node_Constant_0 OpType: Constant
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 6, opset_import: ["" : 11]>
main (float[1] x) => (int64[1] out) {
   out = Shape(x)
}
""")
inputs = {'x': np.array([0.0], "float32")}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
