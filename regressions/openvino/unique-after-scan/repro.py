# Scan → Unique on float32
# RuntimeError: Check 'm_pMemDesc->isDefined()' failed at cpu_memory.cpp:446: Can not create StaticMemory object. The memory desc is undefined
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Can not create StaticMemory object' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2] x) => (float[4] out)
   <float[2] k1 = {1,2}> {
   a, b = Scan(k1, x) <body: graph = body23 (float[] e, float[] f) => (float[] c, float[] d) 
      <int64[2,2] k2 = {-1,18,0,59}>
{
      c = Neg(e)
      [node_Identity_0] d = Identity (c)
   }, num_scan_inputs = 1>
   out = Unique(b)
}
""")
inputs = {'x': np.array([0.0, 0.0], "float32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
