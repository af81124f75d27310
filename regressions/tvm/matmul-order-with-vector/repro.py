# AdjustMatmulOrder: MatMul → MatMul on float32
# ValueError: Matmul requires the reduction length of the operands to be equal. However, the LHS metadata["ir.GenericConst"][0]
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Matmul requires the reduction length of' in repr(e) else 125)
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (float[1] out)
   <float[1] k1 = {1}, float[2,1] k2 = {1,2}, float[2,1] k3 = {1,2}> {
   a = MatMul(k3, k1)
   out = MatMul(a, k2)
}
""")
inputs = {}
module = from_onnx(model)
module = relax.transform.AdjustMatmulOrder()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
