# Attention(q_num_heads, kv_num_heads, left_window_size) on float32
# out[0, 5, 0] is 1.1565167, expected 3.1564808; allowed 3.15646963 to 3.15649195; 4 of 8 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 13, opset_import: ["" : 25]>
main (float[1,8,1] x, float[1,8,1] y, float[1,8,1] z) => (float[1,8,1] out) {
   out = Attention<q_num_heads = 1, kv_num_heads = 1, left_window_size = 3> (z, x, y)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(1, 8, 1),
    'y': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(1, 8, 1),
    'z': np.array([-1.0, 1.0, -2.0, -1.0, -2.0, -2.0, 1.0, 1.0], "float32").reshape(1, 8, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([1.579292, 7.4207077, 1.1565168, 1.579292, 2.1565118, 3.1564808, 7.4519415, 7.492653], "float32").reshape(1, 8, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
