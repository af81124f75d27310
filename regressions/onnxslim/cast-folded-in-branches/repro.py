# constant_folding: Cast → Neg, If on bool
# ValueError: list.remove(x): x not in list
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'x not in list' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<
   ir_version: 7,
   opset_import: ["" : 13],
   producer_name: "tensorsmith"
>
main (bool rewritten_condition) => (float[1] t13, float[1] t20)
   <bool[1] t10 = {1}> {
   t11 = Cast<to = 1> (t10)
   [node_Neg_0] t13 = Neg (t11)
   t19, t20 = If(rewritten_condition) <else_branch: graph = else_branch () => (float[] rewritten_else_branch_t19, float[] rewritten_else_branch_t20) {
      rewritten_else_branch_t19 = Cast<to = 1> (t10)
      [node_Identity_0] rewritten_else_branch_t20 = Identity (rewritten_else_branch_t19)
   }, then_branch: graph = then_branch () => (float[] rewritten_then_branch_t19, float[] rewritten_then_branch_t20) {
      rewritten_then_branch_t19 = Cast<to = 1> (t10)
      [node_Identity_0] rewritten_then_branch_t20 = Identity (rewritten_then_branch_t19)
   }>
}
""")
inputs = {'rewritten_condition': np.array(False, "bool")}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
