# QLinearConv(pads) on int8
# CompilerToolError: iree-compile ends with status -11 in mlir::detail::OperandStorage::OperandStorage
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'OperandStorage' in repr(e) else 125)
import numpy as np
import iree.compiler
import iree.runtime
import onnx
from iree.compiler import ir
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int8[1,1,1,1] x, int8[1,1,1,1] y) => (int8[1,1,1,2] out)
   <float k1 = {1}, int8 k2 = {0}, float k3 = {1}, int8 k4 = {0}, float k5 = {1}, int8 k6 = {5}> {
   out = QLinearConv<pads = [0, 0, 0, 1]> (x, k1, k2, y, k3, k4, k5, k6)
}
""")
inputs = {
    'x': np.array([2], "int8").reshape(1, 1, 1, 1),
    'y': np.array([9], "int8").reshape(1, 1, 1, 1),
}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
