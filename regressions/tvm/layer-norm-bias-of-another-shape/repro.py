# importer: LayerNormalization on float32, unless LayerNormalization has no B
# ValueError: gamma and beta shapes do not match
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'gamma and beta shapes do not' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
main (float[1,1,1] x) => (float[1,1,1] out)
   <float[1] k1 = {-1}, float[1,1,1] k2 = {0}> {
   out = LayerNormalization(x, k1, k2)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1)}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
