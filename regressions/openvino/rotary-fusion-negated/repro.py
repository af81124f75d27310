# Add: Slice … Add on float32, unless Concat's axes count from the front
# out[0, 0, 1] is 9.1415107e-41, expected 4; allowed 3.99999809 to 4.00000191; 1 of 2 elements outside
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
main (float[1,1,2] x) => (float[1,1,2] out)
   <int64[1] k1 = {0}, int64[1] k2 = {-1}, int64[1] k3 = {-1}, float[1] k4 = {3}, int64[1] k5 = {1}, int64[1] k6 = {1}, int64[1] k7 = {3}> {
   a = Slice(x, k1, k5, k2)
   b = Slice(x, k6, k7, k3)
   c = Mul(x, k4)
   d = Neg(b)
   e = Concat<axis = -1> (d, a)
   f = Neg(e)
   out = Add(c, f)
}
""")
inputs = {'x': np.array([2.0, 2.0], "float32").reshape(1, 1, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([8.0, 4.0], "float32").reshape(1, 1, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
