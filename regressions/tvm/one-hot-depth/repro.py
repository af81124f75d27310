# importer: OneHot on float32
# TypeError: Mismatched type on argument #3 when calling: `relax.op.one_hot(0: ir.Expr, 1: ir.Expr, 2: ir.Expr, 3: int, 4: int) -> ir.Expr`. Expected `int` but got `ffi.Array`
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Mismatched type on argument' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1] x) => (float[1,4] out)
   <float[1] k1 = {4}, float[2] k2 = {0,1}> {
   out = OneHot(x, k1, k2)
}
""")
inputs = {'x': np.array([1.0], "float32")}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
