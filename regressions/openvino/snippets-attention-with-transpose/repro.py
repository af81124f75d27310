# Snippets: Transpose → MatMul → Softmax → MatMul on float16, unless MatMul's operands are swapped
# out[0, 1, 0, 0] is 1.2431641, expected 4; allowed 3.92961533 to 4.07038467; 6 of 27 elements outside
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
main (float16[1,3,3,3] x, float16[3,3] y, float16[3,3] z) => (float16[1,3,3,3] out) {
   a = Transpose<perm = [0, 2, 1, 3]> (x)
   b = MatMul(a, z)
   c = Softmax(b)
   out = MatMul(c, y)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0], "float16").reshape(1, 3, 3, 3),
    'y': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0], "float16").reshape(3, 3),
    'z': np.array([-3.0, 6.0, 1.0, 2.0, -1.0, 1.0, 3.0, 1.0, -1.0], "float16").reshape(3, 3),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([1.143, 2.143, 3.143, 1.143, 2.143, 3.143, 1.143, 2.143, 3.143, 4.0, 5.0, 6.0, 4.0, 5.0, 6.0, 4.0, 5.0, 6.0, 4.0, 5.0, 6.0, 4.0, 5.0, 6.0, 4.0, 5.0, 6.0], "float16").reshape(1, 3, 3, 3)
np.testing.assert_allclose(actual, expected, rtol=0.1, atol=0.1, err_msg="wrong result")
