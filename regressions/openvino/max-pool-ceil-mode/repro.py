# MaxPool(strides, ceil_mode, pads) on float32
# out has shape [1, 1, 2, 1], expected [1, 1, 1, 1]
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import subprocess
import sys

if "--child" not in sys.argv:  # some variables are read only as a process starts
    child = subprocess.run([sys.executable, __file__, "--child"], env=os.environ | {'ONEDNN_MAX_CPU_ISA': 'AVX2'})
    sys.exit(child.returncode if child.returncode in (0, 125) else 1)
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (float[1,1,1,1] x) => (float[1,1,1,1] out) {
   out = MaxPool<strides = [3, 2], ceil_mode = 1, pads = [1, 0, 2, 0], kernel_shape = [3, 1]> (x)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
assert actual.shape == (1, 1, 1, 1), f"wrong result: {actual.shape}"
