# Attention(q_num_heads, kv_num_heads) on float64, unless Attention has no nonpad_kv_seqlen
# out[1, 1, 0] is 3.5, expected 0; 2 of 8 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 12, opset_import: ["" : 24]>
main (double[2,2,2] x, double[2,2,1] y) => (double[2,2,2] out)
   <bool[2,2] k1 = {1,1,0,1}, int64[2] k2 = {2,1}, double[2,2,1] k3 = {1,2,3,4}> {
   out = Attention<q_num_heads = 2, kv_num_heads = 1> (x, k3, y, k1, "", "", k2)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float64").reshape(2, 2, 2),
    'y': np.array([1.0, 2.0, 3.0, 4.0], "float64").reshape(2, 2, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([1.7310585786300048, 1.8807970779778822, 2.0, 2.0, 3.0, 3.0, 0.0, 0.0], "float64").reshape(2, 2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
