# Conv(strides) → QuantizeLinear(axis) on float32
# RuntimeError: Check 'any_of(scale.size(), OC, 1U)' failed at src/plugins/intel_cpu/src/dnnl_postops_composer.cpp:526
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'RuntimeError' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,3,1] x, float[1,1,1,1] y) => (uint8[1,1,2,1] out)
   <float[2] k1 = {1,2}> {
   a = Conv<strides = [2, 1]> (x, y)
   out = QuantizeLinear<axis = 2> (a, k1)
}
""")
inputs = {
    'x': np.array([0.0, -1.0, 3.0], "float32").reshape(1, 1, 3, 1),
    'y': np.array([2.0], "float32").reshape(1, 1, 1, 1),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
