from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(x5: R.Tensor((1, 3, 3, 3), "float16"), x6: R.Tensor((1, 17, 3, 3), "float16"), x7: R.Tensor((1, 17, 3, 3), "float16")):
        v9 = R.nn.attention(x5, x6, x7, causal_mask="BottomRight")
        return v9
