# LowPrecisionTransformations: QuantizeLinear → DequantizeLinear, DequantizeLinear → Gemm on float32
# out[0, 0] is 255, expected 32258; allowed 32257.9846 to 32258.0154; 4 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import subprocess
import sys

if "--child" not in sys.argv:  # some variables are read only as a process starts
    child = subprocess.run([sys.executable, __file__, "--child"], env=os.environ | {'ONEDNN_MAX_CPU_ISA': 'AVX2'})
    sys.exit(child.returncode if child.returncode in (0, 125) else 1)
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,2] x) => (float[2,2] out)
   <int8 k1 = {-128}, float k2 = {1}, float k3 = {1}, int8[2,2] k4 = {127,127,127,127}, float k5 = {1}> {
   a = QuantizeLinear(x, k5, k1)
   b = DequantizeLinear(a, k2)
   c = DequantizeLinear(k4, k3)
   out = Gemm(b, c)
}
""")
inputs = {'x': np.array([761.0, 758.0, 758.0, 760.0], "float32").reshape(2, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([32258.0, 32258.0, 32258.0, 32258.0], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
