# LowPrecisionTransformations: DequantizeLinear, DequantizeLinear → Conv → QuantizeLinear on uint8, unless DequantizeLinear has no x_zero_point
# RuntimeError: Check '!implementations.empty()' failed at executor_factory.hpp:117: No suitable implementations.This may indicate that the provided memory descriptors are not compatible with any implem
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'This may indicate that the provided' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (uint8[1,1,1] x) => (uint8[1,1,1] out)
   <uint8 k1 = {28}, uint8[1,1,1] k2 = {27}, float k3 = {1}, float k4 = {1}, float k5 = {1}> {
   a = DequantizeLinear(x, k5, k1)
   b = DequantizeLinear(k2, k3)
   c = Conv(a, b)
   out = QuantizeLinear(c, k4)
}
""")
inputs = {'x': np.array([0], "uint8").reshape(1, 1, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
