# LowPrecisionTransformations: DequantizeLinear → AveragePool → QuantizeLinear on uint8, unless QuantizeLinear's y_scale is 1
# out[0, 0, 0, 0] is 255, expected 48; allowed 47 to 49; 4 of 4 elements outside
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
main (uint8[1,2,2,2] x) => (uint8[1,2,2,1] out)
   <float k1 = {1}, float k2 = {0.03125}> {
   a = DequantizeLinear(x, k1)
   b = AveragePool<kernel_shape = [1, 2]> (a)
   out = QuantizeLinear(b, k2)
}
""")
inputs = {'x': np.array([1, 2, 3, 4, 5, 6, 7, 8], "uint8").reshape(1, 2, 2, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
assert 47 <= float(actual[0, 0, 0, 0]) <= 49, f"wrong result: {actual[0, 0, 0, 0]}"
