# LpNormalization on float32
# out[1, 0] is 0.61705029, expected 0.61728352; allowed 0.617280209 to 0.617286837; 2 of 4 elements outside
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
main (float[2,2] x) => (float[2,2] out) {
   out = LpNormalization(x)
}
""")
inputs = {'x': np.array([0.9659582, 0.9323618, 0.0077517233, 0.009879734], "float32").reshape(2, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([0.71950847, 0.6944837, 0.6172835, 0.7867408], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=1e-05, atol=1e-05, err_msg="wrong result")
