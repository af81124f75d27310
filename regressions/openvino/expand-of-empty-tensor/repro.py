# Expand on empty float32
# killed by SIGFPE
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
<ir_version: 6, opset_import: ["" : 11]>
main (float[0,1] x) => (float[0,1] out)
   <int64[1] k1 = {1}> {
   out = Expand(x, k1)
}
""")
inputs = {'x': np.array([], "float32").reshape(0, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
