# Gemm → Cast → Add on float32, unless Gemm has no C
# out[0, 0] is 0, expected 1; allowed 0.99609375 to 1.00390625; 1 of 1 elements outside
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
main (float[1,1] x) => (float16[1,1] out)
   <float[1,1] k1 = {-2}, float k2 = {1}, float16[1,1] k3 = {16384}> {
   a = Gemm(x, k1, k2)
   b = Cast<to = 10> (a)
   out = Add(b, k3)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([1.0], "float16").reshape(1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.01, atol=0.01, err_msg="wrong result")
