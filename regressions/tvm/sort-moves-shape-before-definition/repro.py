# TopologicalSort: Shape → Gather → Expand on bool
# InternalError: Check failed: (slot->value_computed) is false: PrimExpr x_0 * x_1 * x_2 in function I.GlobalVar("main") has not been computed
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'has not been computed' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bool[1,3,1] x) => (bool[1,3,1] out)
   <int64[3] k1 = {0,1,2}> {
   a = Shape(x)
   b = Gather(a, k1)
   out = Expand(x, b)
}
""")
inputs = {'x': np.array([True, True, True], "bool").reshape(1, 3, 1)}
module = from_onnx(model)
module = relax.transform.TopologicalSort()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
