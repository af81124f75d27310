# ONNX front end: GatherElements(axis) on float32
# RuntimeError: Check 'false' failed at unconverted_ops_report.cpp:150: -- GatherElements-13 with a message: GatherElements: GatherElements: Shapes [2,2,1] and [1,2,2] are not consistent, `data` and `in
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'must have equal or intersecting dimensions' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,2,1] x) => (float[1,2,2] out)
   <int64[1,2,2] k1 = {0,0,0,0}> {
   out = GatherElements<axis = -1> (x, k1)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
