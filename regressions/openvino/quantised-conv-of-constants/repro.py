# LowPrecisionTransformations: DequantizeLinear, DequantizeLinear → Conv → QuantizeLinear on int8, unless Conv has no B
# RuntimeError: Check 'childEdgePtr' failed at node.cpp:704: Node t14/WithoutBiases contains empty child edge for index 0
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'WithoutBiases contains empty child edge for' in repr(e) else 125)
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<
   ir_version: 7,
   opset_import: ["" : 13],
   producer_name: "tensorsmith"
>
main () => (uint8[2,2,1] t17)
   <uint8[2,2,1] c7 = {4,13,27,0}, float c9 = {1}, float c16 = {1}, int8[2,2,1] t3 = {-128,-128,-128,-128}, float[2] t13 = {1,2}, float c5 = {1}> {
   t6 = DequantizeLinear(t3, c5)
   t10 = DequantizeLinear(c7, c9)
   t14 = Conv(t6, t10, t13)
   t17 = QuantizeLinear(t14, c16)
}
""")
inputs = {}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
