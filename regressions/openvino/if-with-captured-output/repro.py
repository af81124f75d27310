# ONNX front end: Identity, If on bool
# RuntimeError: If: 'then' and 'else' branches have to have the same number of outputs
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'branches have to have the same' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 6, opset_import: ["" : 11]>
main (bool x, bool[1,1] y, bool[1] z) => (bool[1] out, bool[1] out1) {
   [node_Identity_0] out = Identity (z)
   out1, a = If(x) <then_branch: graph = body47 () => (bool[] b, bool[] c) {
      b = Identity(out)
      [node_Identity_0] c = Identity (y)
   }, else_branch: graph = body55 () => (bool[] d, bool[] e) 
      <bool[1] k1 = {0}, bool k2 = {1}, int32[3] k3 = {0,6,1}>
{
      [node_Identity_0] d = Identity (out)
      e = Transpose<perm = [0, 1]> (y)
   }>
}
""")
inputs = {
    'x': np.array(True, "bool"),
    'y': np.array([True], "bool").reshape(1, 1),
    'z': np.array([True], "bool"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
