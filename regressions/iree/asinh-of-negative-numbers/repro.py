# Asinh on float32
# out[16] is -5.2042508, expected -5.2040367; allowed -5.20405135 to -5.20402207; 1 of 18 elements outside; precision=float16 or tf32 would explain it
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
main (float[18] x) => (float[18] out) {
   out = Asinh(x)
}
""")
inputs = {'x': np.array([-1.0, -1.0, 2.0, 4.0, 1.0, 7.0, -2.0, -2.0, 3.0, -1.0, -4.0, 1.0, -6.0, 3.0, -3.0, -2.0, -91.0, -2.0], "float32")}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
actual = outputs[0]
expected = np.array([-0.8813736, -0.8813736, 1.4436355, 2.0947125, 0.8813736, 2.6441207, -1.4436355, -1.4436355, 1.8184465, -0.8813736, -2.0947125, 0.8813736, -2.4917798, 1.8184465, -1.8184465, -1.4436355, -5.2040367, -1.4436355], "float32")
np.testing.assert_allclose(actual, expected, rtol=1e-05, atol=1e-05, err_msg="wrong result")
