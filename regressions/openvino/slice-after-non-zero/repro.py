# NonZero → Slice on bool, unless Slice has no axes
# out has shape [1, 0], expected [1, 4]
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 13]>
main (bool[9] x) => (int64[1,4] out)
   <int64[1] k1 = {-8}, int64[1] k2 = {4}, int64[1] k3 = {1}> {
   a = NonZero(x)
   out = Slice(a, k1, k2, k3)
}
""")
inputs = {'x': np.array([False, True, False, False, True, False, False, True, True], "bool")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
assert actual.shape == (1, 4), f"wrong result: {actual.shape}"
