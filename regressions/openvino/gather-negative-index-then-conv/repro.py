# Gather(axis) → Conv on float32
# out[0, 0, 0, 0] is -4.2070312, expected -3.6396484; allowed -3.63965276 to -3.63964411; 1 of 1 elements outside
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
main (float[1,2,1,1] x) => (float[1,1,1,1] out)
   <int64[2] k1 = {-1,1}, float[1,2,1,1] k2 = {-0.41748047,-1.4023438}> {
   a = Gather<axis = 1> (x, k1)
   out = Conv(a, k2)
}
""")
inputs = {'x': np.array([1.0, 2.0], "float32").reshape(1, 2, 1, 1)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([-3.6396484], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
