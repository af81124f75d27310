# lowering: QuantizeLinear on float16, unless QuantizeLinear has no y_zero_point
# ValueError: Check failed: value <= support::kMaxFloat16 (65535 vs. 65504) : Literal value 65535 exceeds maximum of float16
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'exceeds maximum of' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float16[1] x) => (uint16[1] out)
   <float16 k1 = {15360}, uint16 k2 = {0}> {
   out = QuantizeLinear(x, k1, k2)
}
""")
inputs = {'x': np.array([1.0], "float16")}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
