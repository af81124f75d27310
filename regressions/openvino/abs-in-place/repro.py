# Concat → Abs, Neg on float32, unless Concat has no input 1
# out1[1] is -1, expected 1; allowed 0.999999523 to 1.00000048; 1 of 4 elements outside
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
main (float[2] x, float[2] y) => (float[4] out, float[4] out1) {
   a = Concat<axis = 0> (x, y)
   out = Abs(a)
   out1 = Neg(a)
}
""")
inputs = {
    'x': np.array([1.0, -1.0], "float32"),
    'y': np.array([1.0, 2.0], "float32"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[1]
expected = np.array([-1.0, 1.0, -1.0, -2.0], "float32")
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
