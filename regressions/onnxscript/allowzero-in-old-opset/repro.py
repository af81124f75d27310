# MaterializeReshapeShape: Reshape on int32
# the optimised model is not valid: Unrecognized attribute: allowzero for operator Reshape ==> Context: Bad node spec for node. Name: node_Reshape_1 OpType: Reshape
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 12]>
main (int32[2] x, int64[2] y) => (int32[1,2] out) {
   out = Reshape(x, y)
}
""")
inputs = {
    'x': np.array([0, 6], "int32"),
    'y': np.array([1, -1], "int64"),
}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
