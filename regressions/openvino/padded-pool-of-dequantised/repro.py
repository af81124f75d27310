# LowPrecisionTransformations: QuantizeLinear → DequantizeLinear → AveragePool(count_include_pad, pads) on float32, unless AveragePool has no count_include_pad or DequantizeLinear has no x_zero_point
# out[0, 0, 0, 0] is -136.75, expected -34; allowed -34.000089 to -33.999911; 1 of 1 elements outside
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
main (float[1,1,1,1] x) => (float[1,1,1,1] out)
   <float k1 = {1}, uint8 k2 = {137}, float k3 = {1}> {
   a = QuantizeLinear(x, k3)
   b = DequantizeLinear(a, k1, k2)
   out = AveragePool<count_include_pad = 1, pads = [0, 0, 1, 1], kernel_shape = [2, 2]> (b)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([-34.0], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
