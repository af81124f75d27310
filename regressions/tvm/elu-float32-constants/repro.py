# importer: Elu on float16
# TypeError: Binary operators must have the same datatype for both operands. However, R.subtract(R.const(1.0, "float32"), lv) uses datatype T.float32 on the LHS (Type of R.Tensor((), dtype="float32")), 
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Binary operators must have the same' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float16[1] x) => (float16[1] out) {
   out = Elu(x)
}
""")
inputs = {'x': np.array([1.0], "float16")}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
