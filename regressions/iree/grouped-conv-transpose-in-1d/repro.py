# ConvTranspose(group) on float32
# CompilerToolError: 'tensor.collapse_shape' op expected reassociation map #0 to have size equal to the expanded rank (5), but it is 4.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'to have size equal to the' in repr(e) else 125)
import numpy as np
import iree.compiler
import iree.runtime
import onnx
from iree.compiler import ir
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,3,1] x, float[3,1,1] y) => (float[1,3,1] out) {
   out = ConvTranspose<group = 3> (x, y)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0], "float32").reshape(1, 3, 1),
    'y': np.array([1.0, 2.0, 3.0], "float32").reshape(3, 1, 1),
}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
