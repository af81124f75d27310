from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function(private=True)
    def function1(v4: R.Tensor((8, 2, 17), "int16"), v8: R.Tensor((8, 2, 17), "int16"), v2: R.Tensor(("n", 6), "float32"), x12: R.Tensor((4, 6), "float32"), x13: R.Tensor((4,), "float32"), x15: R.Tensor((3, 6, 4, 9), "float32"), x1: R.Tensor(("n", 6), "float32"), size: R.Shape(["n"])):
        with R.dataflow():
            v14 = R.linear(v2, x12, bias=x13)
            R.output(v14)
        return (v4, v14, x15)

    @R.function
    def main(x1: R.Tensor((3, 6), "float32"), x12: R.Tensor((4, 6), "float32"), x13: R.Tensor((4,), "float32"), x15: R.Tensor((3, 6, 4, 9), "float32"), v8: R.Tensor((8, 2, 17), "int16"), v4: R.Tensor((8, 2, 17), "int16"), v2: R.Tensor((3, 6), "float32")):
        rfunction1 = Module.function1(v4, v8, v2, x12, x13, x15, x1, R.shape([3]))
        v14 = rfunction1[1]
        return v14
