from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x4: R.Tensor((2, 1, 2), "float32"), x5: R.Tensor((2, "n", 2), "float32"), x7: R.Tensor((2, 2, 2), "float32")):
        with R.dataflow():
            v6 = R.permute_dims(x5, axes=[0, -1, -2])
            v8 = R.permute_dims(x7, axes=[0, -1, -2])
            v9 = R.concat((v6, v8), axis=-1)
            v10 = R.matmul(x4, v9)
            R.output(v10)
        return v10
