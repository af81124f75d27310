# ReorderTakeAfterMatmul: Gather → MatMul on float32
# ValueError: Matmul requires the reduction length of the operands to be equal. However, the LHS x4 has shape R.shape([1]), while the RHS x2 has shape R.shape([2]). The reduction dimensions of T.int64(1
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Matmul requires the reduction length of' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<
   ir_version: 7,
   opset_import: ["" : 13],
   producer_name: "tensorsmith"
>
main (int64[1] x1, float[2] x2, float[1] x4) => (float t5) {
   t3 = Gather(x2, x1)
   t5 = MatMul(x4, t3)
}
""")
inputs = {
    'x1': np.array([0], "int64"),
    'x2': np.array([1.0, 2.0], "float32"),
    'x4': np.array([1.0], "float32"),
}
module = from_onnx(model)
module = relax.transform.ReorderTakeAfterMatmul()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
