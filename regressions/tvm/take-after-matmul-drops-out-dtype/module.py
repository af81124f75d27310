from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x16: R.Tensor((1,), "int32"), v15: R.Tensor((1, 1, 4), "float16")):
        v17 = R.take(R.const([[17.33, 17.94, 25.83, -4.914], [-8.26, -29.1, 12.71, -28.73], [23.78, -28.97, -21.81, 3.137], [-26.62, -0.948, -21.2, 3.445]], "float16"), x16, axis=1)
        v18 = R.matmul(v15, v17, out_dtype="float32")
        return v18
