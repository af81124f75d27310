# nn.attention on float16
# v9[0, 1, 2, 0] is nan, expected 5; allowed 4.8263318 to 5.1736682; 3 of 27 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys
from pathlib import Path

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

STORED = np.load(Path(__file__).with_name("arrays.npz"))

@I.ir_module
class Module:
    @R.function
    def main(x5: R.Tensor((1, 3, 3, 3), "float16"), x6: R.Tensor((1, 17, 3, 3), "float16"), x7: R.Tensor((1, 17, 3, 3), "float16")):
        v9 = R.nn.attention(x5, x6, x7, causal_mask="BottomRight")
        return v9


inputs = {
    'x5': np.array([-3.0, -1.0, 6.0, 2.0, -8.0, 2.0, -3.0, 8.0, -3.0, -3.0, -8.0, 4.0, -2.0, 5.0, -2.0, -9.0, -9.0, 0.0, -9.0, -6.0, 3.0, 6.0, -7.0, 1.0, 2.0, -1.0, -8.0], "float16").reshape(1, 3, 3, 3),
    'x6': STORED["a0"],
    'x7': STORED["a1"],
}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
assert 4.826331802023658 <= float(actual[0, 1, 2, 0]) <= 5.173668197976342, f"wrong result: {actual[0, 1, 2, 0]}"
