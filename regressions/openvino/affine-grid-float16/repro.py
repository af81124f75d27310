# ONNX front end: AffineGrid on float16
# RuntimeError: Check 'false' failed at unconverted_ops_report.cpp:150: -- AffineGrid-21 with a message: AffineGrid: MatMul: Arguments do not have the same element type (arg0 element type: f16, arg1 ele
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Arguments do not have the same' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float16[1,2,3] x) => (float16[1,1,1,2] out)
   <int64[4] k1 = {1,2,1,1}> {
   out = AffineGrid(x, k1)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "float16").reshape(1, 2, 3)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled([inputs[min(x.names & inputs.keys())] for x in compiled.inputs]).to_tuple()
