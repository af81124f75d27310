# RemoveOptionalBiasFromGemm: Gemm on float32
# the optimised model is not valid: Node(node_Gemm_0) with schema(::Gemm:9) has input size 2 not in range [min=3, max=3]. ==> Context: Bad node spec for node. Name: node_Gemm_0 OpType: Gemm
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 4, opset_import: ["" : 9]>
main (float[1,1] x) => (float[1,1] out)
   <float[1,1] k1 = {-2}, float k2 = {0}> {
   out = Gemm(x, k1, k2)
}
""")
inputs = {'x': np.array([3.0], "float32").reshape(1, 1)}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
