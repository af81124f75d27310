from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor((2, 2), "float32"), x17: R.Tensor((2, 2), "float32"), x22: R.Tensor((2, 1), "float32"), v20: R.Tensor((2, 2), "float32"), v15: R.Tensor((2, 2), "float32")):
        v16 = R.matmul(x1, v15)
        v18 = R.add(v16, x17)
        v21 = R.matmul(x1, v20)
        v23 = R.add(v21, x22)
        return (v18, v23)
