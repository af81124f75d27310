# ONNX front end: Split(axis, num_outputs) on bool
# RuntimeError: Split: Split: Dimension of data input shape along 'axis': 2 must be evenly divisible by 'num_splits' attribute value: 3
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Dimension of data input shape along' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 18]>
main (bool[2,1,1] x) => (bool[0,1,1] out) {
   a, b, out = Split<axis = -3, num_outputs = 3> (x)
}
""")
inputs = {'x': np.array([False, True], "bool").reshape(2, 1, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
