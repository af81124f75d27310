from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor(("n",), "float32"), x2: R.Tensor((), "bool"), x3: R.Tensor(("n",), "float32")):
        if x2:
            v4 = R.maximum(x1, x3)
        else:
            v4 = x1
        v5 = R.abs(v4)
        return v5
