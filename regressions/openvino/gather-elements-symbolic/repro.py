# GatherElements(axis) → Neg on float32
# out[0, 0] is -67135.742, expected -1; allowed -1.00000048 to -0.999999523; 2 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 6, opset_import: ["" : 11]>
main (float[M,2] x) => (float[?,?] out)
   <int32[1,2] k1 = {0,0}> {
   a = GatherElements<axis = -1> (x, k1)
   out = Neg(a)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([-1.0, -1.0], "float32").reshape(1, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
