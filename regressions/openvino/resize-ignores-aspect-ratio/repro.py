# Resize(axes, keep_aspect_ratio_policy=not_larger) on float32
# out has shape [1, 1, 4, 4], expected [1, 1, 4, 2]
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 18]>
main (float[1,1,2,1] x) => (float[1,1,4,2] out)
   <int64[2] k1 = {4,4}> {
   out = Resize<axes = [3, 2], keep_aspect_ratio_policy = "not_larger"> (x, "", "", k1)
}
""")
inputs = {'x': np.array([1.0, 2.0], "float32").reshape(1, 1, 2, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
assert actual.shape == (1, 1, 4, 2), f"wrong result: {actual.shape}"
