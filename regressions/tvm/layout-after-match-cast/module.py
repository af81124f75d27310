from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(v6: R.Tensor((), "float32"), v2: R.Tensor(("n", 2), "float32")):
        n = T.int64()
        with R.dataflow():
            v10 = R.strided_slice(v2, [-1, 0], [2, n], [0, -2], strides=[-2, -1])
            v11 = R.match_cast(v10, R.Tensor((1, 1), "float32"))
            v12 = R.subtract(v11, v6)
            R.output(v12)
        return v12
