# SplitToSequence → SequenceMap → SequenceInsert → SequenceLength on float64
# out is 2, expected 3; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
main (double[2] x) => (int64 out) {
   a = SplitToSequence(x)
   b = SequenceMap(a) <body: graph = body10 (double[] e) => (double[] c) {
      [node_Identity_0] c = Identity (e)
   }>
   d = SequenceInsert(b, x)
   out = SequenceLength(d)
}
""")
inputs = {'x': np.array([1.0, 2.0], "float64")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array(3, "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
