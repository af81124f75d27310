# Snippets: Neg → IsInf, Neg on float32
# out is -0, expected 1; allowed 0.999999523 to 1.00000048; 1 of 1 elements outside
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
main (float x) => (float out, bool out1) {
   [node_Neg_0] a = Neg (x)
   out1 = IsInf(a)
   [node_Neg_1] out = Neg (a)
}
""")
inputs = {'x': np.array(1.0, "float32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array(1.0, "float32")
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
