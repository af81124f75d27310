# lowering: ArgMin on bfloat16
# InternalError: Check failed: (ffi::StructuralEqual()(value->ty, var->ty)) is false
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'StructuralEqual' in repr(e) else 125)
import ml_dtypes
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bfloat16[1] x) => (int64[1] out) {
   out = ArgMin(x)
}
""")
inputs = {'x': np.array([1.0], "bfloat16")}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
