# QLinearConv on uint8, unless QLinearConv has no B
# out[0, 1, 0] is 93, expected 7; 2 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import iree.compiler
import iree.runtime
import onnx
from iree.compiler import ir
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (uint8[1,2,2] x, uint8[2,2,1] y) => (uint8[1,2,2] out)
   <float k1 = {1}, uint8 k2 = {0}, float[2] k3 = {0.064592615,0.06000964}, uint8[2] k4 = {0,0}, uint8 k5 = {1}, int32[2] k6 = {-65,91}, float k7 = {1}> {
   out = QLinearConv(x, k1, k2, y, k3, k4, k7, k5, k6)
}
""")
inputs = {
    'x': np.array([1, 2, 3, 3], "uint8").reshape(1, 2, 2),
    'y': np.array([3, 2, 2, 3], "uint8").reshape(2, 2, 1),
}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
actual = outputs[0]
expected = np.array([0, 0, 7, 7], "uint8").reshape(1, 2, 2)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
