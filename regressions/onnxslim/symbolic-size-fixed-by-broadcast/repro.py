# shape_infer: Sub on int32
# the optimised model takes an input of another shape
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[N,2,2,1] x) => (int32[?,?,?,?] out)
   <int32[2,1,1,2] k1 = {0,0,0,0}> {
   out = Sub(k1, x)
}
""")
inputs = {'x': np.array([0, 0, 0, 0], "int32").reshape(1, 2, 2, 1)}
sizes = lambda x: [size.dim_value for size in x.type.tensor_type.shape.dim]
signature = lambda graph: ({x.name: sizes(x) for x in graph.input}, [y.name for y in graph.output])
before = signature(model.graph)
optimised = onnxslim.slim(model)
assert signature(optimised.graph) == before, signature(optimised.graph)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
