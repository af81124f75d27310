# BitwiseNot → CastLike on uint16
# out[0] is -5, expected 65531; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 18]>
main (uint16[1] x) => (int32[1] out)
   <int32[1] k1 = {-3}> {
   a = BitwiseNot(x)
   out = CastLike(a, k1)
}
""")
inputs = {'x': np.array([4], "uint16")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([65531], "int32")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
