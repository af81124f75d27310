# FoldConstantsPass: SplitToSequence(keepdims) → SequenceLength on int32, unless SplitToSequence has no keepdims or SplitToSequence has no split
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Squeeze, node name: node_Squeeze_2): [ShapeInferenceError] Dimension of input 0 must be 1 instead of 2 (op_type:Squ
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[4,1] x) => (int64 out)
   <int64[2] k1 = {2,2}> {
   a = SplitToSequence<keepdims = 0> (x, k1)
   out = SequenceLength(a)
}
""")
inputs = {'x': np.array([0, 0, 6, 8], "int32").reshape(4, 1)}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
