# ONNX front end: QLinearMatMul on uint8
# RuntimeError: QLinearMatMul: t8Parameter axis 1 out of tensor range [-1, 0]
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'out of tensor range' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<
   ir_version: 7,
   opset_import: ["" : 13],
   producer_name: "tensorsmith"
>
main (uint8[1] x0, uint8[1] x3) => (uint8 t8)
   <uint8 c2 = {0}, float c4 = {1}, uint8 c7 = {5}, float c1 = {1}, uint8 c5 = {1}, float c6 = {1}> {
   t8 = QLinearMatMul(x0, c1, c2, x3, c4, c5, c6, c7)
}
""")
inputs = {
    'x0': np.array([2], "uint8"),
    'x3': np.array([1], "uint8"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
