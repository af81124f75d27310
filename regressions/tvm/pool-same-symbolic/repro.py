# importer: MaxPool(auto_pad=SAME_UPPER) on int8
# TypeError: int() argument must be a string, a bytes-like object or a real number, not 'Var'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'like object or a real number' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int8[1,K,1] x) => (int8[?,?,?] out) {
   out = MaxPool<auto_pad = "SAME_UPPER", kernel_shape = [2]> (x)
}
""")
inputs = {'x': np.array([-1], "int8").reshape(1, 1, 1)}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
