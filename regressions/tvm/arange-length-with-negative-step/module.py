from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main():
        v5 = R.arange(3, 1, -2, dtype="float32")
        v6 = R.match_cast(v5, R.Tensor((1,), "float32"))
        return v6
