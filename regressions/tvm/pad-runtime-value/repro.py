# importer: Pad on float32, unless Pad has no constant_value
# AttributeError: 'Var' object has no attribute 'value'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'object has no attribute' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,1] x, float y) => (float[1,1,1] out)
   <int64[6] k1 = {0,0,0,0,0,0}> {
   out = Pad(x, k1, y)
}
""")
inputs = {
    'x': np.array([1.0], "float32").reshape(1, 1, 1),
    'y': np.array(0.0, "float32"),
}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
