# Attention(q_num_heads, kv_num_heads, is_causal) on float32
# out[0, 0, 9] is 2, expected 1.5; allowed 1.49999689 to 1.50000311; 16 of 34 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 11, opset_import: ["" : 23]>
main (float[1,1,17] x, float[1,17,1,1] y, float[1,17,1,1] z, float[1,2,17] u) => (float[1,2,17] out)
   <float[1,1,17] k1 = {1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8}> {
   out, a, b = Attention<q_num_heads = 17, kv_num_heads = 17, is_causal = 1> (u, k1, x, "", y, z)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(1, 1, 17),
    'y': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(1, 17, 1, 1),
    'z': np.array([2.0, -2.0, 3.0, -1.0, 3.0, -2.0, 3.0, -2.0, 1.0, 2.0, 1.0, 2.0, -3.0, 2.0, -1.0, 1.0, 3.0], "float32").reshape(1, 17, 1, 1),
    'u': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], "float32").reshape(1, 2, 17),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([1.5, 0.0, 3.0, 1.5, 4.0, 2.0, 5.0, 3.0, 5.0, 1.5, 1.5, 2.5, 0.5, 3.5, 2.5, 4.0, 5.5, 1.5, 0.0, 3.0, 1.5, 4.0, 2.0, 5.0, 3.0, 5.0, 1.5, 1.5, 2.5, 0.5, 3.5, 2.5, 4.0, 5.5], "float32").reshape(1, 2, 17)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
