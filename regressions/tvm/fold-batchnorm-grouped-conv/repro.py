# FoldBatchnormToConv2D: Conv(group) → BatchNormalization on float32
# killed by SIGSEGV
# Exits 1 while the bug is there, and 0 once it is fixed.
import subprocess
import sys

if "--child" not in sys.argv:  # so that a crash or a hang is exit 1
    child = subprocess.run([sys.executable, __file__, "--child"], timeout=120)
    sys.exit(child.returncode if child.returncode in (0, 125) else 1)
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,6,1,1] x) => (float[1,6,1,1] out)
   <float[6,1,1,1] k1 = {1,2,3,4,5,6}, float[6] k2 = {3,0,3,1,0,1}, float[6] k3 = {-2,-3,2,0,1,1}, float[6] k4 = {-2,0,-3,3,3,-2}, float[6] k5 = {2,2,2,3,1,2}> {
   a = Conv<group = 6> (x, k1)
   out = BatchNormalization(a, k2, k3, k4, k5)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "float32").reshape(1, 6, 1, 1)}
module = from_onnx(model)
module = relax.transform.FoldBatchnormToConv2D()(module)
module = relax.transform.ConvertLayout({'relax.nn.conv2d': ['NHWC', 'OHWI']})(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
