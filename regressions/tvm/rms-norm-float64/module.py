from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x6: R.Tensor((1,), "float64"), v5: R.Tensor((1, 1, 1), "float64")):
        v7 = R.nn.rms_norm(v5, x6, [-1])
        return v7
