# FuseTransposeMatmul: Transpose(perm), Gemm(transB) on float32
# AttributeError: 'TupleType' object has no attribute 'dtype'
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
main (float[1,1] x, float[1,1] y) => (float[1,1] out, float[1,1] out1) {
   out = Transpose<perm = [1, 0]> (x)
   out1 = Gemm<transB = 1> (y, x)
}
""")
inputs = {
    'x': np.array([0.0], "float32").reshape(1, 1),
    'y': np.array([-3.0], "float32").reshape(1, 1),
}
module = from_onnx(model)
module = relax.transform.EliminateCommonSubexpr()(module)
module = relax.transform.FuseTransposeMatmul()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
