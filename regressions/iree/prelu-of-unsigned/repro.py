# PRelu on uint32
# out[3, 3, 2] is 4294967294, expected 4294967295; 1 of 48 elements outside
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
main (uint32[4,4,3] x) => (uint32[4,4,3] out)
   <uint32[3] k1 = {0,9,2}> {
   out = PRelu(x, k1)
}
""")
inputs = {'x': np.array([32768, 8, 127, 1, 5, 8, 5, 32768, 0, 1, 9, 257, 5, 2, 6, 128, 6, 3, 7, 4, 7, 2, 6, 16777215, 9, 255, 0, 32767, 2147483647, 0, 8, 2, 1, 8, 4, 1, 2, 16777217, 32769, 5, 0, 7, 2, 32769, 7, 3, 7, 4294967295], "uint32").reshape(4, 4, 3)}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
actual = outputs[0]
expected = np.array([32768, 8, 127, 1, 5, 8, 5, 32768, 0, 1, 9, 257, 5, 2, 6, 128, 6, 3, 7, 4, 7, 2, 6, 16777215, 9, 255, 0, 32767, 2147483647, 0, 8, 2, 1, 8, 4, 1, 2, 16777217, 32769, 5, 0, 7, 2, 32769, 7, 3, 7, 4294967295], "uint32").reshape(4, 4, 3)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
