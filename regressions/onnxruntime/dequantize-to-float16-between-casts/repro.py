# Neg → DequantizeLinear(output_dtype) → Neg on int32
# [ONNXRuntimeError] : 1 : FAIL : Type Error: Type (tensor(float)) of output arg (InsertedPrecisionFreeCast_t12) of node () does not match expected type (tensor(float16)).
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'does not match expected type' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<
   ir_version: 11,
   opset_import: ["" : 23],
   producer_name: "tensorsmith"
>
main (int32[1] t9_in) => (float16[1] t14)
   <float16 c10 = {15360}> {
   t9 = Neg(t9_in)
   t12 = DequantizeLinear<output_dtype = 10> (t9, c10)
   t14 = Neg(t12)
}
""")
inputs = {'t9_in': np.array([-5], "int32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
