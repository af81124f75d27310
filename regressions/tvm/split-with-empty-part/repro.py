# lowering: Split on int32
# InternalError: Check failed: idx_node->value > back_node->value (0 vs. 0) : split_indices must be sorted
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'must be sorted' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[1] x) => (int32[1] out)
   <int64[2] k1 = {0,1}> {
   a, out = Split(x, k1)
}
""")
inputs = {'x': np.array([6], "int32")}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
