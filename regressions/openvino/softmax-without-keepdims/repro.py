# Div: ReduceMax → Sub → Exp → ReduceSum → Div on float32, unless ReduceMax has no axes or ReduceMax has no keepdims or ReduceSum has no axes
# out[1, 1] is 0.73105854, expected 0.26894143; allowed 0.268940266 to 0.268942599; 4 of 4 elements outside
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
main (float[2,2] x) => (float[2,2] out)
   <int64[1] k1 = {1}> {
   a = ReduceMax<keepdims = 0, axes = [-1]> (x)
   b = Sub(x, a)
   c = Exp(b)
   d = ReduceSum(c, k1)
   out = Div(c, d)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([0.7310586, 0.26894143, 0.7310586, 0.26894143], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
