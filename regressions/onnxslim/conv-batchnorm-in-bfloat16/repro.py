# FusionConvBN: Conv(group) → BatchNormalization on bfloat16
# the optimised model is not valid: [ShapeInferenceError] (op_type:Conv, node name: a): W has inconsistent type tensor(float)
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import ml_dtypes  # comes with onnx, and teaches numpy more dtypes
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (bfloat16[1,2,1] x) => (bfloat16[1,2,1] out)
   <bfloat16[2] k1 = {16444,49070}, bfloat16[2] k2 = {16154,16386}, bfloat16[2] k3 = {16318,16287}, bfloat16[2,1,1] k4 = {49216,49182}, bfloat16[2] k5 = {16101,16229}> {
   a = Conv<group = 2> (x, k4)
   out = BatchNormalization(a, k5, k1, k2, k3)
}
""")
inputs = {'x': np.array([1.0, 2.0], "bfloat16").reshape(1, 2, 1)}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
