# If → LpPool on bool
# out[0, 0, 0] is 0, expected 2.236068; allowed 2.23605896 to 2.23607706; 2 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bool x, float[1,N,2] y) => (float[?,?,?] out) {
   a = If(x) <then_branch: graph = body7 () => (float[] b) {
      [node_Identity_0] b = Identity (y)
   }, else_branch: graph = body10 () => (float[] c) {
      [node_Identity_0] c = Identity (y)
   }>
   out = LpPool<kernel_shape = [2]> (a)
}
""")
inputs = {
    'x': np.array(False, "bool"),
    'y': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([2.236068, 5.0], "float32").reshape(1, 2, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
