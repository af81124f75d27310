from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor((1, 1, 1), "bool")):
        v2 = R.full_like(x1, R.const(0.354, "float32"))
        return v2
