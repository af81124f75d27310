from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function(private=True)
    def function1(x2: R.Tensor((3, 3), "float32"), x4: R.Tensor((4, 3, 7), "float32")):
        with R.dataflow():
            v5 = (x2, x4)
            R.output(v5)
        return (x2, v5)

    @R.function
    def main(x2: R.Tensor((3, 3), "float32"), x4: R.Tensor((4, 3, 7), "float32")):
        with R.dataflow():
            rfunction1 = Module.function1(x2, x4)
            v5 = rfunction1[1]
            v6 = v5[1]
            R.output(v6)
        return v6
