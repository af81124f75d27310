# constant_folding: Split → Neg on float32
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Split): [ShapeInferenceError] Mismatch between number of splits (2) and outputs (1)
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (float[1] out, float[1] out1)
   <float[2] k1 = {1,2}, int64[2] k2 = {1,1}> {
   out, a = Split(k1, k2)
   out1 = Neg(a)
}
""")
inputs = {}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
