# QuantizeLinear(axis) on float32
# RuntimeError: node.cpp:795: [CPU] Reference node with name 'FakeQuantize_75466' Check 'TRShape::broadcast_merge_into(data_pshape, input_shapes[i], auto_broadcast)' failed at fake_quantize.hpp:27: Fake
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Argument shapes are inconsistent' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[K,L] x, float[K] y) => (uint8[?,?] out) {
   out = QuantizeLinear<axis = 0> (x, y)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "float32").reshape(3, 2),
    'y': np.array([1.0, 2.0, 3.0], "float32"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '3', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
