# importer: ConstantOfShape(value) on int64
# ValueError: broadcast_to expects the input shape to have the number of ndim at least as the input tensor's. However, the given tensor has ndim 1 while the target shape has ndim 0
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'expects the input shape to have' in repr(e) else 125)
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (float out)
   <int64[0] k1 = {}> {
   out = ConstantOfShape<value: tensor = float[1] {0}> (k1)
}
""")
inputs = {}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
