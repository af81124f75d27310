# LowPrecisionTransformations: Cast → Cast → QuantizeLinear on float32, unless QuantizeLinear's y_scale is 2
# out[2] is 3, expected 2; 1 of 3 elements outside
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
main (float[3] x) => (uint8[3] out)
   <float k1 = {1}> {
   a = Cast<to = 3> (x)
   b = Cast<to = 1> (a)
   out = QuantizeLinear(b, k1)
}
""")
inputs = {'x': np.array([0.0, 0.0, 2.54], "float32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([0, 0, 2], "uint8")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
