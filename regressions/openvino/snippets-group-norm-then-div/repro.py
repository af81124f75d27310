# Snippets: GroupNormalization → Div on float32
# killed by SIGSEGV
# Exits 1 while the bug is there, and 0 once it is fixed.
import subprocess
import sys

if "--child" not in sys.argv:  # so that a crash or a hang is exit 1
    child = subprocess.run([sys.executable, __file__, "--child"], timeout=33)
    sys.exit(child.returncode if child.returncode in (0, 125) else 1)
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[2,2] x, float[2] y, float z) => (float[2,2] out)
   <float[2] k1 = {-1,0}> {
   a = GroupNormalization<num_groups = 2> (x, k1, y)
   out = Div(a, z)
}
""")
inputs = {
    'x': np.array([0.0, -1.0, -2.0, 2.0], "float32").reshape(2, 2),
    'y': np.array([-2.0, 2.0], "float32"),
    'z': np.array(1.0, "float32"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
