# Mul: Mul … Mul on float32
# out has shape [1], expected [1, 1, 1, 1]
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
main (float[1] x) => (float[1,1,1,1] out)
   <float k1 = {0.044715}, float k2 = {1}, float[1,1,1,1] k3 = {0.7978846}, float k4 = {1}, float k5 = {0.5}> {
   a = Mul(x, k1)
   b = Mul(a, x)
   c = Add(b, k2)
   d = Mul(x, k3)
   e = Mul(c, d)
   f = Tanh(e)
   g = Add(f, k4)
   h = Mul(x, k5)
   out = Mul(h, g)
}
""")
inputs = {'x': np.array([1.0], "float32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
assert actual.shape == (1, 1, 1, 1), f"wrong result: {actual.shape}"
