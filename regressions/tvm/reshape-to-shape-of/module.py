from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x10: R.Tensor((1, 1, 1), "float32"), v8: R.Tensor((1, 1, 1), "float32")):
        v11 = R.shape_of(x10)
        v12 = R.reshape(v8, v11)
        return v12
