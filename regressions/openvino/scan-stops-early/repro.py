# Scan on uint32
# out[0] is 12, expected 24; 1 of 1 elements outside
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
main (uint32[1] x, uint32[2] y) => (uint32[1] out) {
   out, a = Scan(x, y) <body: graph = body10 (uint32[] e, uint32[] f) => (uint32[] c, uint32[] d) {
      b = Add(e, e)
      [node_Identity_0] c = Identity (b)
      [node_Identity_1] d = Identity (c)
   }, num_scan_inputs = 1>
}
""")
inputs = {
    'x': np.array([6], "uint32"),
    'y': np.array([9, 9], "uint32"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([24], "uint32")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
