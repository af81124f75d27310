# FuseConvIntegerPad: Pad → ConvInteger(group) on int8, unless ConvInteger has no x_zero_point
# out[0, 0, 0, 0] is 0, expected -24; 3 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int8[1,2,1,1] x, uint8[2,1,1,2] y) => (int32[1,2,2,1] out)
   <int8 k1 = {4}, int64[8] k2 = {0,0,1,1,0,0,0,0}> {
   a = Pad(x, k2)
   out = ConvInteger<group = 2> (a, y, k1)
}
""")
inputs = {
    'x': np.array([3, -3], "int8").reshape(1, 2, 1, 1),
    'y': np.array([3, 3, 0, 1], "uint8").reshape(2, 1, 1, 2),
}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([-24, -15, -4, -7], "int32").reshape(1, 2, 2, 1)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
