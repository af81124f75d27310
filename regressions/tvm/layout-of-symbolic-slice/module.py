from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(v4: R.Tensor(("n", 1, 1), "float32")):
        n = T.int64()
        with R.dataflow():
            v5 = R.strided_slice(v4, [1, 0], [2, -100], [100, n])
            R.output(v5)
        return v5
