# Snippets: Min on float32, unless Min has no input 1
# RuntimeError: Check 'TRShape::merge_into(output_shape, input_shapes[1])' failed at eltwise_shape_inference.hpp:22: Minimum: Argument shapes are inconsistent.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Argument shapes are inconsistent' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 4, opset_import: ["" : 7]>
main (float x) => (float out)
   <float k1 = {1}> {
   out = Min(x, k1)
}
""")
inputs = {'x': np.array(0.0, "float32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1'})
outputs = compiled(list(inputs.values())).to_tuple()
