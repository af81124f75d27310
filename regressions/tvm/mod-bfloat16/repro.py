# lowering: Mod(fmod) on bfloat16
# TypeError: dtype mismatch on BufferStore: buffer's dtype is `T.uint16`, the lanes of indexing are: `1`, the scalability is: `0`, but RHS's dtype is `T.bfloat16`
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'dtype mismatch on BufferStore' in repr(e) else 125)
import ml_dtypes
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bfloat16[1] x, bfloat16[1] y) => (bfloat16[1] out) {
   out = Mod<fmod = 1> (y, x)
}
""")
inputs = {
    'x': np.array([1.0], "bfloat16"),
    'y': np.array([1.0], "bfloat16"),
}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
