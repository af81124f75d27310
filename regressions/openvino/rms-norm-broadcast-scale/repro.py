# Mul: Pow … Mul on float32, unless ReduceMean has no axes
# out has shape [1, 2, 1, 2, 1], expected [1, 2, 1, 2, 2]
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 15]>
main (float[1,2,1,2,1] x) => (float16[1,2,1,2,2] out)
   <float k1 = {2}, float16[2] k2 = {15360,16384}, float k3 = {1}> {
   a = Pow(x, k1)
   b = ReduceMean<axes = [4]> (a)
   c = Add(b, k3)
   d = Sqrt(c)
   e = Div(x, d)
   f = Cast<to = 10> (e)
   out = Mul(f, k2)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 1, 2, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
assert actual.shape == (1, 2, 1, 2, 2), f"wrong result: {actual.shape}"
