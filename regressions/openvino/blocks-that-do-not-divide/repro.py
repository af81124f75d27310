# ONNX front end: QuantizeLinear(axis, block_size) on float32
# RuntimeError: Check 'false' failed at unconverted_ops_report.cpp:150: -- QuantizeLinear-21 with a message: Check '(x_shape[axis].get_length() % block_size == 0)' failed at quantize_linear.cpp:265: Qua
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'must be divisible by the block' in repr(e) else 125)
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main () => (uint8[2,2] out)
   <float[2,2] k1 = {1,2,3,4}, float[1,2] k2 = {1,2}> {
   out = QuantizeLinear<axis = -2, block_size = 16> (k1, k2)
}
""")
inputs = {}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
