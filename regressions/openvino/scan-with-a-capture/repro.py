# ONNX front end: Scan on int64
# RuntimeError: Scan: a Number of Scan node inputs (2) is less than required (3) based on body graph parameters and in_offset
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'based on body graph parameters and' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 5, opset_import: ["" : 10]>
main (int64[1,1] x, int64[1,1] y, int64[1,1,1] z) => (int64[1,1,1] out) {
   a, out = Scan(y, z) <body: graph = body22 (int64[] d, int64[] e) => (int64[] b, int64[] c) 
      <int64[2,4] k1 = {-2,-3,3,-1,-1,-1,-1,3}, int64[2,4] k2 = {1,3,0,2,2,0,1,3}>
{
      [node_Identity_0] b = Identity (e)
      [node_Identity_1] c = Identity (x)
   }, num_scan_inputs = 1>
}
""")
inputs = {
    'x': np.array([0], "int64").reshape(1, 1),
    'y': np.array([2], "int64").reshape(1, 1),
    'z': np.array([1], "int64").reshape(1, 1, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
