# FuseTIR: Concat → Clip → Neg on float32, unless Concat has no input 2
# InternalError: Parameter expression T.int64(1) expected an integer argument with value 1, but was provided with the argument T.int64(2)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'expected an integer argument with value' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[M,1] x, float[M,1] y, float[M,?] z) => (float[?,?] out)
   <float k1 = {1}> {
   a = Concat<axis = 1> (z, x, y)
   b = Clip(a, "", k1)
   out = Neg(b)
}
""")
inputs = {
    'x': np.array([1.0], "float32").reshape(1, 1),
    'y': np.array([1.0], "float32").reshape(1, 1),
    'z': np.array([1.0], "float32").reshape(1, 1),
}
module = from_onnx(model)
module = relax.get_pipeline("zero")(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
