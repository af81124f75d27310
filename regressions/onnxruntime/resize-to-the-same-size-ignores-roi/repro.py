# Resize(coordinate_transformation_mode=tf_crop_and_resize) on int32
# out[2] is -1, expected 0; 1 of 3 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[3] x) => (int32[3] out)
   <float[2] k1 = {1,2}, int64[1] k2 = {3}> {
   out = Resize<coordinate_transformation_mode = "tf_crop_and_resize"> (x, k1, "", k2)
}
""")
inputs = {'x': np.array([-5, 0, -1], "int32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual[2] == 0, f"wrong result: {actual[2]}"
