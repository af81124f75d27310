# ReverseSequence on int32
# out[0, 2] is -1040578560, expected -1040578564; 3 of 9 elements outside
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
main (int32[3,3] x) => (int32[3,3] out)
   <int64[3] k1 = {1,1,1}> {
   out = ReverseSequence(x, k1)
}
""")
inputs = {'x': np.array([-4194304, -1664100, -1040578564, -4194304, -1664100, -1040578564, -4194304, -1664100, -1040578564], "int32").reshape(3, 3)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([-4194304, -1664100, -1040578564, -4194304, -1664100, -1040578564, -4194304, -1664100, -1040578564], "int32").reshape(3, 3)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
