# importer: arange → match_cast
# DiagnosticError: Check failed: (TypeBaseCheck(GetType(value), ty) != BaseCheckResult::kFailL0) is false: It is impossible to match cast any value into the target ty. But got value type: R.Tensor((2,),
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("TVM_BACKTRACE", "1")
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'It is impossible to match cast' in repr(e) else 125)
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main():
        v5 = R.arange(3, 1, -2, dtype="float32")
        v6 = R.match_cast(v5, R.Tensor((1,), "float32"))
        return v6


inputs = {}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
