# MatMul → Div on int32
# out[0, 1] is 5, expected 4; 1 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 12]>
main (int32[2,2] x, int32[2,2] y) => (int32[2,2] out)
   <int32 k1 = {3}> {
   a = MatMul(x, y)
   out = Div(a, k1)
}
""")
inputs = {
    'x': np.array([3, 2, 1, 2], "int32").reshape(2, 2),
    'y': np.array([1, 2, 3, 4], "int32").reshape(2, 2),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([3, 4, 2, 3], "int32").reshape(2, 2)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
