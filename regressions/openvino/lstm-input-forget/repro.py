# LSTM(hidden_size, input_forget) on float32
# out[1, 0, 1, 0] is 0.95367092, expected 0.76107621; allowed 0.761067142 to 0.761085282; 2 of 4 elements outside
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
main (float[2,2,1] x) => (float[2,1,2,1] out)
   <float[1,4,1] k1 = {1,2,3,4}, float[1,4,1] k2 = {1,2,3,4}> {
   out = LSTM<hidden_size = 1, input_forget = 1> (x, k1, k2, "")
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled([inputs[min(x.names & inputs.keys())] for x in compiled.inputs]).to_tuple()
actual = outputs[0]
expected = np.array([0.5491002, 0.6941053, 0.7577873, 0.7610762], "float32").reshape(2, 1, 2, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
