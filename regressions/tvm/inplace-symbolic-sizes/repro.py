# DataflowUseInplaceCalls: Concat → HardSigmoid on float32
# TypeError: Cannot treat type `ir.Var` as type `ir.Var`
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Cannot treat type' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[N,M,1,1,1] x, float[N,M,K,1,1] y) => (float[?,?,?,?,?] out) {
   a = Concat<axis = -3> (x, y)
   out = HardSigmoid(a)
}
""")
inputs = {
    'x': np.array([1.0], "float32").reshape(1, 1, 1, 1, 1),
    'y': np.array([1.0], "float32").reshape(1, 1, 1, 1, 1),
}
module = from_onnx(model)
module = relax.transform.DataflowUseInplaceCalls()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
