# Snippets: Sub on int8
# out[2] is -1, expected 0; 1 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 14]>
main (int8[4] x) => (int8[4] out)
   <int8 k1 = {-128}> {
   out = Sub(k1, x)
}
""")
inputs = {'x': np.array([-49, -112, -128, -99], "int8")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([-79, -16, 0, -29], "int8")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
