# FuseTIR: call_tir → add
# InternalError: Check failed: (ffi::StructuralEqual()((*it).second.type(), new_buf.type())) is false: Inconsistent buffers out and v6 mapped to the same relax var: v6
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Inconsistent buffers out and' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def kernel2(a: T.Buffer((2, 4, 2), "float32"), out: T.Buffer((2, 4, 2), "float32")):
        for i0, i1, i2 in T.grid(2, 4, 2):
            with T.sblock("out"):
                a0, a1, a2 = T.axis.remap("SSS", [i0, i1, i2])
                out[a0, a1, a2] = a[a0, a0, (a2 % 5 * 3 + a1 // 5) % 2]

    @R.function
    def main(v5: R.Tensor((2, 4, 2), "float32")):
        with R.dataflow():
            v6 = R.call_tir(Module.kernel2, (v5,), R.Tensor((2, 4, 2), "float32"))
            v7 = R.add(v6, v6)
            R.output(v7)
        return v7


inputs = {'v5': np.array([-16.0, -36.0, -76.0, 55.0, 56.0, -103.0, -90.0, -27.0, -30.0, -52.0, -11.0, -83.0, -42.0, -82.0, -77.0, 2.0], "float32").reshape(2, 4, 2)}
module = Module
module = relax.transform.LegalizeOps()(module)
module = relax.transform.AnnotateTIROpPattern()(module)
module = relax.transform.FuseOps()(module)
module = relax.transform.FuseTIR()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
