# Scan(scan_input_axes) on bool
# CompilerToolError: failed to legalize unresolved target materialization from ('tensor<1x2xi1>') to ('tensor<2x1xi1>') that remained live after conversion (no matching callback)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'failed to legalize unresolved target materialization' in repr(e) else 125)
import numpy as np
import iree.compiler
import iree.runtime
import onnx
from iree.compiler import ir
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bool[2,1,2] x) => (bool[2,2,1] out)
   <bool[2,1,2] k1 = {0,0,1,1}> {
   a, out = Scan(k1, x) <body: graph = body5 (bool[] d, bool[] e) => (bool[] b, bool[] c) {
      [node_Identity_0] b = Identity (d)
      [node_Identity_1] c = Identity (e)
   }, num_scan_inputs = 1, scan_input_axes = [2]>
}
""")
inputs = {'x': np.array([True, True, True, True], "bool").reshape(2, 1, 2)}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
