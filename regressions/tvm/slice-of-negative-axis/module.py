from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(v2: R.Tensor(("n", 1), "int32")):
        n = T.int64()
        v7 = R.strided_slice(v2, [-2], [-100], [n])
        return v7
