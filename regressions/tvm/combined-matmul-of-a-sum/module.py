from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor(("n", "n", 2), "float32"), x2: R.Tensor((2, 1), "float32")):
        v3 = R.add(R.const([[0.727, -1.081, 0.952, -1.099, -1.858, -0.702], [0.48, -0.826, -0.32, 0.762, 0.63, 1.281]], "float32"), x2)
        v4 = R.matmul(x1, v3)
        return v4
