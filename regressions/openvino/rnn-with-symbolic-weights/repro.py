# RNN(hidden_size) on float32, unless RNN has no B
# RuntimeError: Check 'data.size() == OC' failed at dnnl_postops_composer.cpp:483: data size: 2 OC: 0
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'data size' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,rewritten_size,1] x, float[1,rewritten_size,rewritten_size] y, float[1,1,1] z) => (float[?,?,?] out)
   <float[1,4] k1 = {1,2,3,4}> {
   "", out = RNN <hidden_size = 2> (z, x, y, k1)
}
""")
inputs = {
    'x': np.array([1.0, 2.0], "float32").reshape(1, 2, 1),
    'y': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2),
    'z': np.array([2.0], "float32").reshape(1, 1, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
