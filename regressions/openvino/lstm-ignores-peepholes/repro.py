# LSTM(direction=bidirectional, hidden_size) on float32, unless LSTM has no P
# out[0, 0, 0, 0] is 0.76135933, expected 0.76144058; allowed 0.761430088 to 0.761451062; 1 of 2 elements outside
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
main (float[1,1,1] x, float[2,8] y, float[2,1,1] z) => (float[1,2,1,1] out)
   <float[2,4,1] k1 = {1,-1,1,1,1,1,1,-1}, float[2,4,1] k2 = {1,2,3,4,5,6,7,8}, float[2,3] k3 = {1,2,3,4,5,6}> {
   out = LSTM<direction = "bidirectional", hidden_size = 1> (x, k1, k2, y, "", z, "", k3)
}
""")
inputs = {
    'x': np.array([1.0], "float32").reshape(1, 1, 1),
    'y': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], "float32").reshape(2, 8),
    'z': np.array([1.0, 2.0], "float32").reshape(2, 1, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([0.7614406, 0.7615942], "float32").reshape(1, 2, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=1e-05, atol=1e-05, err_msg="wrong result")
