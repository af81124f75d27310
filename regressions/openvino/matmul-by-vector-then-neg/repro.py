# MatMul → Neg on float32
# RuntimeError: graph_rewrite.cpp:298: [MatMulMultiplyFusion] END: node: opset1::Multiply t8 (opset1::MatMul t7[0]:f32[1,2], opset1::Constant Constant_764546[0]:f32[1,1]) -> (f32[1,2]) CALLBACK HAS THRO
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Incompatible MatMul matrix dimension' in repr(e) else 125)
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
main (float[1,2,2] t2) => (float[1,2] t8)
   <float[2] c6 = {1,2}> {
   t7 = MatMul(t2, c6)
   t8 = Neg(t7)
}
""")
inputs = {'t2': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
