from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x10: R.Tensor((8, 1, 1), "float32")):
        v11 = R.nn.pixel_shuffle(x10, 2)
        return v11
