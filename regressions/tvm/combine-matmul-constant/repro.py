# CombineParallelMatmul: MatMul on float32
# TypeError: Cannot treat type `ir.GenericConst` as type `ir.Var`
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Cannot treat type' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1] x) => (float out)
   <float[1] k1 = {-1}> {
   out = MatMul(k1, x)
}
""")
inputs = {'x': np.array([-1.0], "float32")}
module = from_onnx(model)
module = relax.transform.CombineParallelMatmul()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
