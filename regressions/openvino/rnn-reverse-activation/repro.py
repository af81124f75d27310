# RNN(direction=bidirectional, hidden_size, activations) on float32
# out[0, 1, 0, 0] is 2, expected 0.96402758; allowed 0.964023136 to 0.964032032; 1 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 4, opset_import: ["" : 9]>
main (float[1,1,1] x, float[2,1,1] y) => (float[1,2,1,1] out)
   <float[2,1,1] k1 = {1,2}> {
   out = RNN<direction = "bidirectional", hidden_size = 1, activations: strings = ["Relu", "Tanh"]> (x, k1, y)
}
""")
inputs = {
    'x': np.array([1.0], "float32").reshape(1, 1, 1),
    'y': np.array([1.0, 2.0], "float32").reshape(2, 1, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([1.0, 0.9640276], "float32").reshape(1, 2, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
