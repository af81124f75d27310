# lowering: GridSample(padding_mode=reflection, align_corners) on float32
# InternalError: Check failed: pb->value != 0 (0 vs. 0) : Divide by zero
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Divide by zero' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 16]>
main (float[1,1,1,1] x) => (float[1,1,1,1] out)
   <float[1,1,1,2] k1 = {1,2}> {
   out = GridSample<padding_mode = "reflection", align_corners = 1> (x, k1)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1, 1)}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
