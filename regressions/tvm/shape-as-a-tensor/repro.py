# importer: Shape → Equal on int64
# TypeError: Check failed: (lhs_ty.as<PrimTypeNode>() || lhs_ty.as<TensorTypeNode>()) is false: Arguments to binary operators must be either R.Tensor or R.Prim types, but expression R.equal(R.shape([1])
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Arguments to binary operators must be' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64[1] x, int64 y) => (bool[1] out) {
   a = Shape(x)
   out = Equal(a, y)
}
""")
inputs = {
    'x': np.array([1], "int64"),
    'y': np.array(2, "int64"),
}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
