from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x2: R.Tensor((1, 2, 6, 2), "float32")):
        v3 = R.nn.avg_pool2d(x2, [3, 1], strides=[2, 3], dilation=[2, 1], ceil_mode=True)
        return v3
