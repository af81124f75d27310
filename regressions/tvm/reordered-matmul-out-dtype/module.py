from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x21: R.Tensor((2, 1), "float32"), v13: R.Tensor((1, 1, 5), "float16")):
        v20 = R.matmul(v13, R.const([[[1.957, -0.899], [0.997, 0.982], [-0.803, 1.3], [1.444, -1.926], [1.235, -0.372]]], "float16"), out_dtype="float32")
        v22 = R.matmul(v20, x21)
        return v22
