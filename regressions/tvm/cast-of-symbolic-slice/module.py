from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(v5: R.Tensor(("n",), "float32")):
        n = T.int64()
        v12 = R.strided_slice(v5, [0], [0], [n])
        v13 = R.match_cast(v12, R.Tensor((n,), "float32"))
        return v13
