# importer: PRelu on float32
# ValueError: In relax.nn.prelu, the input axis -1 is out of range. The input tensor has 0 dimensions, so axis should be in range [0, 0).
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'so axis should be in range' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float x, float y) => (float out) {
   out = PRelu(y, x)
}
""")
inputs = {
    'x': np.array(0.0, "float32"),
    'y': np.array(1.0, "float32"),
}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
