# ONNX front end: If → Clip on bool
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
main (float16[1] x, bool y) => (float16[1] out) {
   a, b = If(y) <then_branch: graph = body8 () => (float16[] c, float16[] d) 
      <float16 k1 = {11679}, bool k2 = {0}>
{
      c = Dropout<seed = 1> (x, k1, k2)
      [node_Identity_0] d = Identity (x)
   }, else_branch: graph = body11 () => (float16[] e, float16[] f) {
      [node_Identity_0] e = Identity (x)
      [node_Identity_1] f = Identity (x)
   }>
   out = Clip(b, "")
}
""")
inputs = {
    'x': np.array([1.0], "float16"),
    'y': np.array(True, "bool"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
