# ConvertLayout: Squeeze on bool, unless Squeeze has no axes
# InternalError: std::bad_alloc
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'InternalError' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bool[1,1] x) => (bool[1] out)
   <int64[1] k1 = {-2}> {
   out = Squeeze(x, k1)
}
""")
inputs = {'x': np.array([True], "bool").reshape(1, 1)}
module = from_onnx(model)
module = relax.transform.ConvertLayout({'relax.nn.conv2d': ['NHWC', 'OHWI']})(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
