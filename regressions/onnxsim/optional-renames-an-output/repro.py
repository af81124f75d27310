# invalid result: Neg → Optional → OptionalGetElement on float32
# the optimised model has other outputs
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 15]>
main (float[1] x) => (float[1] out, float[1] out1) {
   [node_Neg_0] out = Neg (x)
   a = Optional(out)
   out1 = OptionalGetElement(a)
}
""")
inputs = {'x': np.array([1.0], "float32")}
sizes = lambda x: [size.dim_value for size in x.type.tensor_type.shape.dim]
signature = lambda graph: ({x.name: sizes(x) for x in graph.input}, [y.name for y in graph.output])
before = signature(model.graph)
optimised, _ = onnxsim.simplify(model)
assert signature(optimised.graph) == before, signature(optimised.graph)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
