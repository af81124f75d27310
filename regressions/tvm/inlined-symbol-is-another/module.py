from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function(private=True)
    def function1(x1: R.Tensor(("n",), "float32"), size: R.Shape(["n"])):
        n = T.int64()
        with R.dataflow():
            v2 = R.collapse_sum_to(x1, (n,))
            R.output(v2)
        return (v2,)

    @R.function
    def main(x1: R.Tensor(("n",), "float32")):
        n = T.int64()
        rfunction1 = Module.function1(x1, R.shape([n]))
        v2 = rfunction1[0]
        return v2
