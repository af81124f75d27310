# importer: If on bool
# TypeError: Operator relax.astype requires argument 0 (x) to be a tensor. However, the argument (gv1, gv2, gv3) is instead of type T.Tuple(R.Tensor((T.int64(1), T.int64(1)), dtype="float32"), R.Tensor(
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is instead of type T' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 14]>
main (float[1] x, bool y) => (int32[1,1] out)
   <float[1,1] k1 = {1}, float[1] k2 = {0}, float[1] k3 = {1}, float[1] k4 = {1}> {
   a, b, out = If(y) <else_branch: graph = else_branch () => (float[] c, int32[] d, int32[] e) {
      [node_Identity_0] c = Identity (k1)
      d = Cast<to = 6> (c)
      [node_Identity_1] e = Identity (d)
   }, then_branch: graph = then_branch () => (float[] f, int32[] g, int32[] h) {
      f = BatchNormalization<epsilon: float = 1e-06, training_mode = 0> (k1, k2, x, k3, k4)
      g = Cast<to = 6> (f)
      [node_Identity_0] h = Identity (g)
   }>
}
""")
inputs = {
    'x': np.array([1.0], "float32"),
    'y': np.array(True, "bool"),
}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
