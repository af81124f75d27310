# Flatten2Reshape: Flatten, Flatten on int32
# the optimised model is not valid: Nodes in a graph must be topologically sorted, however input 'x/shape_1' of node: name: node_Reshape_0 OpType: Reshape is not output of any previous nodes.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[1] x) => (int32[1,1] out, int32[1,1] out1) {
   out = Flatten(x)
   out1 = Flatten(x)
}
""")
inputs = {'x': np.array([-8], "int32")}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
