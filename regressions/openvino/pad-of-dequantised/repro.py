# LowPrecisionTransformations: QuantizeLinear → DequantizeLinear → Pad on float32, unless DequantizeLinear's x_scale is 1
# out[0, 0, 1, 0] is 0.074000001, expected 2; allowed 1.99999905 to 2.00000095; 4 of 8 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 18]>
main (float[2,1,1,2] x) => (float[2,1,2,2] out)
   <float k1 = {1}, float k2 = {0.037}, float k3 = {2}, int64[1] k4 = {2}, int64[2] k5 = {0,1}> {
   a = QuantizeLinear(x, k1)
   b = DequantizeLinear(a, k2)
   out = Pad(b, k5, k3, k4)
}
""")
inputs = {'x': np.array([-3.0, 3.0, -1.0, -1.0], "float32").reshape(2, 1, 1, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([0.0, 0.111, 2.0, 2.0, 0.0, 0.0, 2.0, 2.0], "float32").reshape(2, 1, 2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
