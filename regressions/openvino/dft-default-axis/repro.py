# DFT on float32
# out[0, 0, 1, 0] is 6, expected -1; allowed -1.00001478 to -0.999985218; 4 of 8 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
main (float[1,2,2,1] x) => (float[1,2,2,2] out) {
   out = DFT(x, "")
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([3.0, 0.0, -1.0, 0.0, 7.0, 0.0, -1.0, 0.0], "float32").reshape(1, 2, 2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
