# LowPrecisionTransformations: QuantizeLinear → DequantizeLinear → Clip on float32, unless Clip has no min
# out[1] is 0, expected 0.93780565; allowed 0.937805205 to 0.9378061; 1 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[4] x) => (float[4] out)
   <float k1 = {1}, float k2 = {1}, float k3 = {0.93780565}> {
   a = QuantizeLinear(x, k1)
   b = DequantizeLinear(a, k2)
   out = Clip(b, k3)
}
""")
inputs = {'x': np.array([1.6244025, 0.39079326, 2.8503137, 0.956037], "float32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([2.0, 0.93780565, 3.0, 1.0], "float32")
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
