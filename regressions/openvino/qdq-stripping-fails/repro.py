# QuantizeLinear → DequantizeLinear on float32, unless DequantizeLinear has no x_zero_point
# RuntimeError: Check 'replace_output_update_name(fq->output(0), fq->input_value(0))' failed at qdq_stripping.cpp:284: FQ stripping failed
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'FQ stripping failed' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1] x) => (float[1] out)
   <float k1 = {0.03125}, uint16 k2 = {128}, float k3 = {0.03125}, uint16 k4 = {128}> {
   a = QuantizeLinear(x, k1, k2)
   out = DequantizeLinear(a, k3, k4)
}
""")
inputs = {'x': np.array([1.0], "float32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
