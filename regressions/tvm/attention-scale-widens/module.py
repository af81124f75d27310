from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor((1, 1, 1, 1), "float16"), x2: R.Tensor((1, 1, 1, 1), "float16"), x3: R.Tensor((1, 1, 1, 1), "float16")):
        v5 = R.nn.attention(x1, x2, x3, scale=T.float32(0.25))
        return v5
