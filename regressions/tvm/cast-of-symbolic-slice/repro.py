# lowering: strided_slice → match_cast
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
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(v5: R.Tensor(("n",), "float32")):
        n = T.int64()
        v12 = R.strided_slice(v5, [0], [0], [n])
        v13 = R.match_cast(v12, R.Tensor((n,), "float32"))
        return v13


inputs = {'v5': np.array([-0.13574219, -0.073913574, 0.26782227, 0.27661133], "float32")}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
