from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(v8: R.Tensor((1, 1), "float32")):
        v12 = R.eye_like(v8, dtype="float16")
        return v12
