# Loop → Flatten(axis) on int64
# CompilerToolError: SmallVector unable to grow. Requested capacity (18446744073709551615) is larger than maximum value for size type (4294967295)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is larger than maximum value for' in repr(e) else 125)
import numpy as np
import iree.compiler
import iree.runtime
import onnx
from iree.compiler import ir
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[9,2] x) => (int32[1,18] out)
   <int64 k1 = {1}, bool k2 = {1}> {
   a = Loop(k1, k2, x) <body: graph = body8 (int64 d, bool e, int32[9,2] f) => (bool[] c, int32[] b) {
      [node_Identity_0] b = Identity (f)
      c = Identity(e)
   }>
   out = Flatten<axis = -2> (a)
}
""")
inputs = {'x': np.array([3, 2, -8, 7, 5, 6, -1, 5, 3, 0, 4, 6, 8, 1, 8, -2, 3, 3], "int32").reshape(9, 2)}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
