# DataflowUseInplaceCalls: Neg → Sub, Mul on int32, unless Sub's operands are swapped
# out[0] is -7, expected -1; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[1] x) => (int32[1] out, int32[1] out1)
   <int32 k1 = {0}, int32[1] k2 = {7}> {
   [node_Neg_0] a = Neg (x)
   out = Sub(a, k1)
   out1 = Mul(a, k2)
}
""")
inputs = {'x': np.array([1], "int32")}
module = from_onnx(model)
module = relax.transform.DataflowUseInplaceCalls()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = main(*(tvm.runtime.tensor(x) for x in inputs.values()))
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
expected = np.array([-1], "int32")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
