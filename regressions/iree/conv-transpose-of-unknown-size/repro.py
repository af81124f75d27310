# Concat → Reshape → ConvTranspose on int64
# past the memory limit of 4096 MiB
# Exits 1 while the bug is there, and 0 once it is fixed.
import resource
import subprocess
import sys

if "--child" not in sys.argv:  # so that a crash or a hang is exit 1
    child = subprocess.run([sys.executable, __file__, "--child"], timeout=63)
    sys.exit(child.returncode if child.returncode in (0, 125) else 1)
resource.setrlimit(resource.RLIMIT_DATA, (4294967296, 4294967296))
import numpy as np
import iree.compiler
import iree.runtime
import onnx
from iree.compiler import ir
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[4,1,1] x, float[4,4] y) => (float[4,1,1] out)
   <int64[1] k1 = {-1}, int64[1] k2 = {1}, int64[1] k3 = {4}> {
   a = Concat<axis = 0> (k3, k1, k2)
   b = Reshape(y, a)
   out = ConvTranspose(b, x)
}
""")
inputs = {
    'x': np.array([3.0, 0.0, 3.0, -1.0], "float32").reshape(4, 1, 1),
    'y': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], "float32").reshape(4, 4),
}
info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=ir.Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
outputs = [y.to_host() for y in [main(*inputs.values())]]
