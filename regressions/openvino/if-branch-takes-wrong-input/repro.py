# Neg, If on int32
# out1[0, 0, 0] is -6, expected 0; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 14]>
main (int32[1,1,1] x, bool y, int32[1,1,1] z, int32[1,1,1] u) => (int32[1,1,1] out, int32[1,1,1] out1) {
   [node_Neg_0] out = Neg (u)
   a, out1 = If(y) <then_branch: graph = body9 () => (int32[] b, int32[] c) 
      <int64[3] k1 = {1,1,1}>
{
      [node_Identity_0] b = Identity (z)
      c = Tile(out, k1)
   }, else_branch: graph = body14 () => (int32[] d, int32[] f) {
      [node_Identity_0] d = Identity (x)
      e = Relu(out)
      [node_Identity_1] f = Identity (e)
   }>
}
""")
inputs = {
    'x': np.array([-6], "int32").reshape(1, 1, 1),
    'y': np.array(False, "bool"),
    'z': np.array([1], "int32").reshape(1, 1, 1),
    'u': np.array([6], "int32").reshape(1, 1, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[1]
expected = np.array([0], "int32").reshape(1, 1, 1)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
