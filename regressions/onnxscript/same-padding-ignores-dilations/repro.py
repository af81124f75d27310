# NormalizePadFormatConv: Conv(dilations, auto_pad=SAME_UPPER) on float32
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Conv, node name: node): [ShapeInferenceError] Inferred shape and existing shape differ in dimension 3: (1) vs (2)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,2,1,2] x) => (float[1,2,1,2] out)
   <float[2,2,1,2] k1 = {1,2,3,4,5,6,7,8}> {
   out = Conv<dilations = [2, 2], auto_pad = "SAME_UPPER"> (x, k1)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 1, 2)}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
