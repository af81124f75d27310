# SpaceToDepth(mode=CRD) on bool
# out[0, 3, 0, 0] is False, expected True; 2 of 8 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 14, opset_import: ["" : 28]>
main (bool[1,2,2,2] x) => (bool[1,8,1,1] out) {
   out = SpaceToDepth<blocksize = 2, mode = "CRD"> (x)
}
""")
inputs = {'x': np.array([True, False, False, True, False, False, False, False], "bool").reshape(1, 2, 2, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([True, False, False, True, False, False, False, False], "bool").reshape(1, 8, 1, 1)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
