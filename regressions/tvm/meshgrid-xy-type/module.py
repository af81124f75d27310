from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x7: R.Tensor((3,), "float32"), x8: R.Tensor((2,), "float32"), x9: R.Tensor((2,), "float32"), x15: R.Tensor((3, 2), "float32")):
        v10 = R.meshgrid((x7, x8, x9), indexing="xy")
        v11 = v10[2]
        v16 = R.minimum(v11, x15)
        return v16
