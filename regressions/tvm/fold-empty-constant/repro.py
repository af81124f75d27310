# FoldConstant: Not on bool
# InternalError: Check failed: (read_ret) is false: Invalid DLTensor file format
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Invalid DLTensor file format' in repr(e) else 125)
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (bool[1,0] out)
   <bool[1,0] k1 = {}> {
   out = Not(k1)
}
""")
inputs = {}
module = from_onnx(model)
module = relax.transform.FoldConstant()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
