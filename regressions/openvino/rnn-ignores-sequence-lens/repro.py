# RNN(hidden_size) on float32, unless RNN has no sequence_lens
# out[1, 0, 0, 0] is 1, expected 0; 4 of 8 elements outside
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
main (float[rewritten_size,2,2] x) => (float[?,?,?,?] out)
   <float[1,2,2] k1 = {1,2,3,4}, int32[2] k2 = {1,1}, float[1,2,2] k3 = {1,2,3,4}> {
   out = RNN<hidden_size = 2> (x, k1, k3, "", k2)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 2, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([0.9999092, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0], "float32").reshape(2, 1, 2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
