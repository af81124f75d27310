# FoldConstantsPass: SplitToSequence → ConcatFromSequence on float32, unless SplitToSequence has no split
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Split, node name: node_Split_0): [ShapeInferenceError] ParseData type mismatch for tensor: k1. Expected:int64 Actua
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[5,1,1,1] x) => (float[5,1,1,1] out)
   <int32[2] k1 = {2,3}> {
   a = SplitToSequence(x, k1)
   out = ConcatFromSequence<axis = -4> (a)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0], "float32").reshape(5, 1, 1, 1)}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
