# lowering: OneHot(axis) on int32
# IndexError: Index 3 out of bounds 3
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'of bounds' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[1,1,1] x) => (int32[4,1,1,1] out)
   <int32 k1 = {4}, int32[2] k2 = {5,8}> {
   out = OneHot<axis = -4> (x, k1, k2)
}
""")
inputs = {'x': np.array([-9], "int32").reshape(1, 1, 1)}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
