# lowering: Equal on bool
# InternalError: LLVM module verification failed with the following errors: Invalid operand types for FCmp instruction
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'LLVM module verification failed with the' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bool x, bool[1] y) => (bool[1] out) {
   out = Equal(y, x)
}
""")
inputs = {
    'x': np.array(False, "bool"),
    'y': np.array([False], "bool"),
}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
