from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor((1, 1, 1), "float32")):
        with R.dataflow():
            v10 = R.stack((x1,), 3)
            R.output(v10)
        return v10
