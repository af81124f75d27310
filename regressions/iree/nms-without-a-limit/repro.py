# NonMaxSuppression on float32
# CompilerToolError: operand #0 does not dominate this use
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'does not dominate this use' in repr(e) else 125)
import numpy as np
import iree.compiler
import iree.runtime
import onnx
from iree.compiler import ir
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,2,4] x) => (int64[0,3] out)
   <float[2,1,2] k1 = {1,2,3,4}> {
   out = NonMaxSuppression(x, k1)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], "float32").reshape(2, 2, 4)}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
