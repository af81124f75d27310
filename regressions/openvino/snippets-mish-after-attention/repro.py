# Snippets: Attention → Mish on float32
# RuntimeError: Check 'jitter != jitters.end()' failed at target_machine.cpp:31: Supported precisions set is not available for Mish operation.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Supported precisions set is not available' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 11, opset_import: ["" : 23]>
main (float[1,2,2,1] x, float[1,2,2,1] y) => (float[1,2,2,1] out)
   <float[1,2,2,1] k1 = {1,2,3,4}> {
   a = Attention(x, y, k1)
   out = Mish(a)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2, 1),
    'y': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
