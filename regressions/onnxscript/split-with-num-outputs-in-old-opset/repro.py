# FoldConstantsPass: SplitToSequence → SequenceInsert → SequenceAt on int64, unless SplitToSequence has no split
# the optimised model is not valid: Unrecognized attribute: num_outputs for operator Split ==> Context: Bad node spec for node. Name: node_Split_0 OpType: Split
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64[3] x, int64[3] y) => (int64[3] out)
   <int64 k1 = {3}, int32 k2 = {1}> {
   a = SplitToSequence(y, k1)
   b = SequenceInsert(a, x)
   out = SequenceAt(b, k2)
}
""")
inputs = {
    'x': np.array([7, 3, 3], "int64"),
    'y': np.array([9, 8, -7], "int64"),
}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
