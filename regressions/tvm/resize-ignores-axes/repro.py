# importer: Resize(axes) on float32
# IndexError: index 2 is out of bounds for axis 0 with size 2
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'of bounds for axis' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 18]>
main (float[1,2,1] x) => (float[1,4,1] out)
   <float[2] k1 = {1,2}> {
   out = Resize<axes = [2, 1]> (x, "", k1)
}
""")
inputs = {'x': np.array([1.0, 2.0], "float32").reshape(1, 2, 1)}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
