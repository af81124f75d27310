from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x6: R.Tensor((2, 2), "float32"), x7: R.Tensor((2, 2), "float32"), v4: R.Tensor((2, 2), "float32")):
        v8 = R.nn.layer_norm(v4, x6, x7, [1, -2])
        return v8
