from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def kernel2(a: T.Buffer((2, 4, 2), "float32"), out: T.Buffer((2, 4, 2), "float32")):
        for i0, i1, i2 in T.grid(2, 4, 2):
            with T.sblock("out"):
                a0, a1, a2 = T.axis.remap("SSS", [i0, i1, i2])
                out[a0, a1, a2] = a[a0, a0, (a2 % 5 * 3 + a1 // 5) % 2]

    @R.function
    def main(v5: R.Tensor((2, 4, 2), "float32")):
        with R.dataflow():
            v6 = R.call_tir(Module.kernel2, (v5,), R.Tensor((2, 4, 2), "float32"))
            v7 = R.add(v6, v6)
            R.output(v7)
        return v7
