from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x15: R.Tensor((1, 1), "float32")):
        with R.dataflow():
            v16 = R.permute_dims(x15, axes=[-1, -2])
            R.output(v16)
        return v16
