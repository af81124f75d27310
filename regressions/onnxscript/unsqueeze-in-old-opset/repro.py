# FoldConstantsPass: SequenceConstruct → ConcatFromSequence(new_axis) on float32
# the optimised model is not valid: Node(node_Unsqueeze_1) with schema(::Unsqueeze:11) has input size 2 not in range [min=1, max=1]. ==> Context: Bad node spec for node. Name: node_Unsqueeze_1 OpType: U
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 12]>
main (float[1,1,1] x) => (float[1,1,1,1] out) {
   a = SequenceConstruct(x)
   out = ConcatFromSequence<axis = 3, new_axis = 1> (a)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1)}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
