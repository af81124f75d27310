# If on empty bool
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
<ir_version: 7, opset_import: ["" : 13]>
main (bool[1] x, bool[0] y, bool[1] z) => (bool[0] out) {
   out = If(x) <then_branch: graph = body14 () => (bool[] a) {
      a = Or(y, z)
   }, else_branch: graph = body16 () => (bool[] b) {
      b = Identity(y)
   }>
}
""")
inputs = {
    'x': np.array([False], "bool"),
    'y': np.array([], "bool"),
    'z': np.array([True], "bool"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
