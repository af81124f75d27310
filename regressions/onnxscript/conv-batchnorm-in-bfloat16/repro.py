# FuseBatchNormIntoConv: Conv → BatchNormalization on bfloat16
# the optimised model is not valid: [ShapeInferenceError] (op_type:Conv, node name: node_Conv_0): W has inconsistent type tensor(float)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import ml_dtypes  # comes with onnx, and teaches numpy more dtypes
import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (bfloat16[1,1,1] x) => (bfloat16[1,1,1] out)
   <bfloat16[1,1,1] k1 = {48940}, bfloat16[1] k2 = {48725}, bfloat16[1] k3 = {0}, bfloat16[1] k4 = {16378}, bfloat16[1] k5 = {16220}> {
   a = Conv(x, k1)
   out = BatchNormalization(a, k2, k3, k4, k5)
}
""")
inputs = {'x': np.array([1.0], "bfloat16").reshape(1, 1, 1)}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
