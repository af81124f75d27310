# LSTM(hidden_size) on float32
# out[0, 0, 0] is 0.96402633, expected 0.76158714; allowed 0.761576686 to 0.7615976; 2 of 2 elements outside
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
main (float[2,2,2] x, float[1,8] y) => (float[1,2,1] out)
   <float[1,4,2] k1 = {1,2,3,4,5,6,7,8}, float[1,4,1] k2 = {1,2,3,4}, int32[2] k3 = {1,1}> {
   "", out = LSTM <hidden_size = 1> (x, k1, k2, y, k3, "", "")
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 2, 2),
    'y': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(1, 8),
}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
actual = outputs[0]
expected = np.array([0.76158714, 0.7615941], "float32").reshape(1, 2, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
