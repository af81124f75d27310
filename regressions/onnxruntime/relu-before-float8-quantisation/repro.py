# ReluQuantRewrite: Relu → QuantizeLinear on float32
# out[1] is -1, expected 0; 1 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import ml_dtypes  # comes with onnx, and teaches numpy more dtypes
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 19]>
main (float[2] x) => (float8e4m3fnuz[2] out)
   <float8e4m3fnuz k1 = {0}, float k2 = {1}> {
   a = Relu(x)
   out = QuantizeLinear(a, k2, k1)
}
""")
inputs = {'x': np.array([0.0, -1.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['ReluQuantRewrite']
session = ort.InferenceSession(model.SerializeToString(), options)

def run(inputs):  # numpy's own dtypes are the only ones that pass through session.run
    import ctypes

    feeds = {}
    for name, x in zip(inputs, map(onnx.numpy_helper.from_array, inputs.values())):
        feeds[name] = ort.OrtValue.ortvalue_from_shape_and_type(list(x.dims), x.data_type)
        ctypes.memmove(feeds[name].data_ptr(), x.raw_data, len(x.raw_data))
    results = []
    for value in session.run_with_ort_values(None, feeds):
        y = onnx.numpy_helper.from_array(np.zeros(value.shape(), onnx.helper.tensor_dtype_to_np_dtype(value.element_type())))
        y.raw_data = ctypes.string_at(value.data_ptr(), len(y.raw_data))
        results.append(onnx.numpy_helper.to_array(y))
    return results

outputs = run(inputs)
actual = outputs[0]
expected = np.array([0.0, 0.0], "float64")
np.testing.assert_array_equal(actual.astype(float), expected, err_msg="wrong result")
