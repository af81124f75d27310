# GridSample on float16
# out is float32, expected float16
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
<ir_version: 8, opset_import: ["" : 16]>
main (float16[1,1,1,1] x, float16[1,1,1,2] y) => (float16[1,1,1,1] out) {
   out = GridSample(x, y)
}
""")
inputs = {
    'x': np.array([1.0], "float16").reshape(1, 1, 1, 1),
    'y': np.array([1.0, 2.0], "float16").reshape(1, 1, 1, 2),
}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
assert actual.dtype == 'float16', f"wrong result: {actual.dtype}"
