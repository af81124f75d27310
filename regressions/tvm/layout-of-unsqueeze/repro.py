# ConvertLayout: Unsqueeze on float32
# InternalError: Check failed: (!NLayoutEqual()(from, LayoutDecision::InitUnknownDim()) && !NLayoutEqual()(to, LayoutDecision::InitUnknownDim())) is false: Cannot convert when exactly one of the layouts
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Cannot convert when exactly one of' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64[3] x, float[1,3] y) => (float[1,1,1,1,3] out) {
   out = Unsqueeze(y, x)
}
""")
inputs = {
    'x': np.array([-5, 2, 3], "int64"),
    'y': np.array([1.0, 2.0, 3.0], "float32").reshape(1, 3),
}
module = from_onnx(model)
module = relax.transform.ConvertLayout({'relax.nn.conv2d': ['NHWC', 'OHWI']})(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
