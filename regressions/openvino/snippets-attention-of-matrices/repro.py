# Snippets: MatMul → Softmax → MatMul on float32
# RuntimeError: utils.cpp:71: Layout rank can't be larger than tensor rank
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 't be larger than tensor rank' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1] x, float[1,1] y) => (float[1,1] out)
   <float[1,1] k1 = {1}> {
   a = MatMul(y, k1)
   b = Softmax(a)
   out = MatMul(b, x)
}
""")
inputs = {
    'x': np.array([0.0], "float32").reshape(1, 1),
    'y': np.array([1.0], "float32").reshape(1, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
