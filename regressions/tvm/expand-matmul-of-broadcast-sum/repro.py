# ExpandMatmulOfSum: Neg, Add → MatMul on float32
# ValueError: Matmul requires the reduction length of the operands to be equal. However, the LHS lv has shape R.shape([2, 1]), while the RHS metadata["ir.GenericConst"][0]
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
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,2] x, float[2,1] y) => (float[2,2] out)
   <float[2] k1 = {1,2}> {
   a = Neg(y)
   b = Add(k1, x)
   out = MatMul(a, b)
}
""")
inputs = {
    'x': np.array([1.0, 2.0], "float32").reshape(1, 2),
    'y': np.array([1.0, 2.0], "float32").reshape(2, 1),
}
module = from_onnx(model)
module = relax.transform.ExpandMatmulOfSum()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
