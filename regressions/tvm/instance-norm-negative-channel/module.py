from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor((1, 1, 1), "float32"), x14: R.Tensor((1,), "float32"), x15: R.Tensor((1,), "float32")):
        v16 = R.nn.instance_norm(x1, x14, x15, -1, [1])
        return v16
