# GlobalAveragePool → BatchNormalization on float32
# out[1, 0, 0] is 3.4142101, expected 2.99999; allowed 2.99997671 to 3.00000327; 1 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,2,1] x) => (float[2,2,1] out)
   <float[2] k1 = {1,2}, float[2] k2 = {1,2}, float[2] k3 = {1,2}, float[2] k4 = {1,2}> {
   a = GlobalAveragePool(x)
   out = BatchNormalization(a, k1, k2, k3, k4)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([1.0, 2.0, 2.99999, 4.82842], "float32").reshape(2, 2, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
