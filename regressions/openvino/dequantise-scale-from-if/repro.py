# ONNX front end: If → DequantizeLinear on bool
# RuntimeError: DequantizeLinear: get_element_type() must be called on a node with exactly one output.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'node with exactly one output' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1] x, bool y, int16[1] z) => (float[1] out)
   <int16 k1 = {-128}, float k2 = {1}> {
   a, b, c = If(y) <else_branch: graph = else_branch () => (int16[] d, float[] e, int16[] f) {
      d = Constant<value: tensor = int16 {-128}> ()
      e = Constant<value: tensor = float {0.03125}> ()
      f = QuantizeLinear(x, k2, k1)
   }, then_branch: graph = then_branch () => (int16[] g, float[] h, int16[] m) {
      g = Constant<value: tensor = int16 {-128}> ()
      h = Constant<value: tensor = float {0.03125}> ()
      m = QuantizeLinear(x, k2, k1)
   }>
   out = DequantizeLinear(z, b)
}
""")
inputs = {
    'x': np.array([-3.0], "float32"),
    'y': np.array(True, "bool"),
    'z': np.array([1], "int16"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
