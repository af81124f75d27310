# ConvTranspose(auto_pad=SAME_LOWER) on float32
# out has shape [2, 2, 3], expected [2, 2, 2]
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
main (float[N,1,2] x) => (float[?,?,?] out)
   <float[1,2,2] k1 = {1,2,3,4}> {
   out = ConvTranspose<auto_pad = "SAME_LOWER"> (x, k1)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 1, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
assert actual.shape == (2, 2, 2), f"wrong result: {actual.shape}"
