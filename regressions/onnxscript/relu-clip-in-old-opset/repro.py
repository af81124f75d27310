# FuseSuccessiveReluClip: Clip → Relu on float32
# the optimised model is not valid: Node(node_Clip_0) with schema(::Clip:6) has input size 2 not in range [min=1, max=1]. ==> Context: Bad node spec for node. Name: node_Clip_0 OpType: Clip
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 5, opset_import: ["" : 10]>
main (float[1] x) => (float[1] out) {
   a = Clip(x)
   out = Relu(a)
}
""")
inputs = {'x': np.array([2.0], "float32")}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
