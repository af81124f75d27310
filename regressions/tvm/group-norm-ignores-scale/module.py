from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x13: R.Tensor((1, 1, 3), "float32"), x14: R.Tensor((3,), "float32")):
        v15 = R.nn.group_norm(x13, R.const([2.224, 2.702, 3.787], "float32"), x14, 1, -1, [1], scale=False)
        return v15
