# OutputFixPass: QLinearConv on int8
# the optimised model has other inputs
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int8[1,1,1] x, int8[1,1,1] y) => (int8[1,1,1] y, int8[1,1,1] out)
   <int8 k1 = {5}, float[1] k2 = {1}, uint8[1] k3 = {0}, int8 k4 = {1}, float k5 = {1}, uint8[1,1,1] k6 = {7}, float k7 = {1}> {
   out = QLinearConv(x, k5, k1, k6, k2, k3, k7, k4)
}
""")
inputs = {
    'x': np.array([6], "int8").reshape(1, 1, 1),
    'y': np.array([9], "int8").reshape(1, 1, 1),
}
sizes = lambda x: [size.dim_value for size in x.type.tensor_type.shape.dim]
signature = lambda graph: ({x.name: sizes(x) for x in graph.input}, [y.name for y in graph.output])
before = signature(model.graph)
optimised = onnxscript.optimizer.optimize(model)
assert signature(optimised.graph) == before, signature(optimised.graph)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
