# BitShift on uint8
# out[2, 2] is 1, expected 0; 1 of 9 elements outside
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
main (uint8[3] x) => (uint8[3,3] out)
   <uint8[3,3] k1 = {7,1,4,5,6,7,0,2,2}> {
   out = BitShift<direction = "RIGHT"> (x, k1)
}
""")
inputs = {'x': np.array([8, 8, 3], "uint8")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([0, 4, 0, 0, 0, 0, 8, 2, 0], "uint8").reshape(3, 3)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
