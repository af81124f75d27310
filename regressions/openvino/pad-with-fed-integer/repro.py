# Pad on int64, unless Pad has no constant_value
# out[0, 0, 0, 0] is 0, expected -5; 1 of 2 elements outside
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
main (int64[1,1,1,1] x, int64 y) => (int64[1,2,1,1] out)
   <int64[8] k1 = {0,1,0,0,0,0,0,0}> {
   out = Pad(x, k1, y)
}
""")
inputs = {
    'x': np.array([9], "int64").reshape(1, 1, 1, 1),
    'y': np.array(-5, "int64"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([-5, 9], "int64").reshape(1, 2, 1, 1)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
