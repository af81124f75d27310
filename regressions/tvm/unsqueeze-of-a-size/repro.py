# importer: Shape → Gather → Unsqueeze on float32
# ValueError: Unsqueeze axis 1 is out of range for rank 1.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'of range for rank' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2] x) => (int64[1,1] out)
   <int64 k1 = {0}, int64[2] k2 = {0,1}> {
   a = Shape(x)
   b = Gather(a, k1)
   out = Unsqueeze(b, k2)
}
""")
inputs = {'x': np.array([1.0, 2.0], "float32")}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
