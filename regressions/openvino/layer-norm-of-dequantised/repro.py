# LowPrecisionTransformations: QuantizeLinear, DequantizeLinear → LayerNormalization on float32, unless LayerNormalization's operands are swapped
# out1[0] is -0.9999994, expected -0.9999541; allowed -0.999957287 to -0.999950922; 2 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
main (int32[2] x, float[2] y) => (uint8[2] out, float[2] out1)
   <float k1 = {1}, float k2 = {0.11}, float[2] k3 = {1,2}> {
   out = QuantizeLinear(y, k1)
   a = DequantizeLinear(x, k2)
   out1 = LayerNormalization(a, k3)
}
""")
inputs = {
    'x': np.array([0, 6], "int32"),
    'y': np.array([1.0, 2.0], "float32"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[1]
expected = np.array([-0.9999541, 1.9999082], "float32")
np.testing.assert_allclose(actual, expected, rtol=1e-05, atol=1e-05, err_msg="wrong result")
