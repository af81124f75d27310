# ONNX front end: If on bool
# RuntimeError: If: Non-existent connection in else-branch to t24
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'existent connection in else' in repr(e) else 125)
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
main (bool[1] x28, double[1] t18) => (double[1] t29) {
   t29 = If(x28) <then_branch: graph = body22 () => (double[] t21) {
      t21 = Identity(t18)
   }, else_branch: graph = body27 () => (double[] t26) 
      <int64 c25 = {-1}>
{
      t24 = Dropout<seed = 1> (t18)
      [node_Identity_0] t26 = Identity (t24)
   }>
}
""")
inputs = {
    'x28': np.array([False], "bool"),
    't18': np.array([1.0], "float64"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
