# importer: Attention on float32
# KeyError: 'num_heads'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'KeyError' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 11, opset_import: ["" : 23]>
main (float[1,1,1,1] x, float[1,1,1,1] y) => (float[1,1,1,1] out)
   <float[1,1,1,1] k1 = {0}> {
   out = Attention(x, y, k1)
}
""")
inputs = {
    'x': np.array([-3.0], "float32").reshape(1, 1, 1, 1),
    'y': np.array([0.0], "float32").reshape(1, 1, 1, 1),
}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
