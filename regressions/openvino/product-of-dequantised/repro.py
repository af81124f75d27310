# LowPrecisionTransformations: QuantizeLinear → DequantizeLinear, QuantizeLinear → DequantizeLinear → Mul on float32, unless QuantizeLinear's x is a scalar
# RuntimeError: graph_rewrite.cpp:298: [MultiplyPartialTransformation] END: node: opset1::Multiply t14 (opset1::Multiply t6[0]:f32[4], opset1::Multiply t13[0]:f32[4]) -> (f32[4]) CALLBACK HAS THROWN: Ch
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'out of range' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<
   ir_version: 7,
   opset_import: ["" : 13],
   producer_name: "tensorsmith"
>
main (float[4] x0) => (float[4] t14)
   <float c1 = {1}, float c4 = {1}, float[4] c7 = {1,2,3,4}, float c8 = {1}, float c11 = {1}> {
   t3 = QuantizeLinear(x0, c1)
   t6 = DequantizeLinear(t3, c4)
   t10 = QuantizeLinear(c7, c8)
   t13 = DequantizeLinear(t10, c11)
   t14 = Mul(t6, t13)
}
""")
inputs = {'x0': np.array([1.0, 2.0, 3.0, 4.0], "float32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32'})
outputs = compiled(list(inputs.values())).to_tuple()
