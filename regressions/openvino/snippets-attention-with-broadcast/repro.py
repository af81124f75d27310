# Snippets: MatMul → Add → Softmax → MatMul on float32
# out[0, 0, 1] is -0.7130723, expected -0.96402752; allowed -0.964029479 to -0.964025569; 8 of 8 elements outside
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
main (float[2,2] x, float[2,2] y, float[2,2] z, float[2,2,1] u) => (float[2,2,2] out) {
   a = MatMul(x, u)
   b = Add(a, y)
   c = Softmax(b)
   out = MatMul(c, z)
}
""")
inputs = {
    'x': np.array([-2.0, 3.0, 0.0, 2.0], "float32").reshape(2, 2),
    'y': np.array([-1.0, 3.0, 3.0, 2.0], "float32").reshape(2, 2),
    'z': np.array([-3.0, 1.0, 2.0, -1.0], "float32").reshape(2, 2),
    'u': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([1.9100689, -0.9640275, -1.655293, 0.46211717, 1.9100689, -0.9640275, -1.655293, 0.46211717], "float32").reshape(2, 2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
