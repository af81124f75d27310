# Mul: Pow … Mul on float32
# out[0] is 0.84119201, expected 0.84340644; allowed 0.84340283 to 0.843410048; 1 of 1 elements outside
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
main (float[1] x) => (float[1] out)
   <float k1 = {0.044715}, float k2 = {0.8058635}, float k3 = {1}, float k4 = {0.5}, float k5 = {3}> {
   a = Pow(x, k5)
   b = Mul(a, k1)
   c = Add(b, x)
   d = Mul(c, k2)
   e = Tanh(d)
   f = Add(e, k3)
   g = Mul(x, k4)
   out = Mul(g, f)
}
""")
inputs = {'x': np.array([1.0], "float32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled([inputs[min(x.names & inputs.keys())] for x in compiled.inputs]).to_tuple()
actual = outputs[0]
expected = np.array([0.84340644], "float32")
np.testing.assert_allclose(actual, expected, rtol=0.0001, atol=0.0001, err_msg="wrong result")
