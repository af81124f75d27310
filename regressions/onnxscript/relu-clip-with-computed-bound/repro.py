# FuseSuccessiveClipRelu: Scan → Relu → Clip on int8
# AttributeError: 'NoneType' object has no attribute 'numpy'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import traceback

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'object has no attribute' in str(traceback.format_exception(*e)) else 125)
import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 14]>
main (int8[1] y) => (int8[1] out)
   <int8[1] k1 = {0}> {
   a, b = Scan(k1, y) <body: graph = body13 (int8[] g, int8[] h) => (int8[] c, int8[] d) 
      <int8[1,32,5,3] k2 = {1,2,9,-2,6,0,-5,0,0,-5,7,-1,-5,1,-2,-1,7,-9,-2,-2,7,6,-1,1,7,-2,5,-2,-8,3,-6,-4,-2,8,2,9,-3,-9,1,-7,4,1,7,-1,-9,-9,-1,-2,-7,-7,3,2,-1,7,-1,-4,9,-4,-7,1,8,7,0,-1,0,3,8,-7,0,5,3,6,-4,1,-8,0,4,-3,4,-5,7,-4,0,-1,8,-2,-2,-2,-1,-2,-1,2,6,-7,-1,-7,4,-1,3,7,1,-2,2,-8,-2,-8,1,0,-7,-1,-8,-2,8,5,-4,-7,1,5,-8,-3,-9,-5,2,3,1,-2,-2,-7,2,9,-7,-5,-7,2,-2,-1,2,-1,-8,9,-2,3,8,-6,1,0,-1,0,-2,-1,-2,-8,9,0,7,6,1,0,0,-9,-3,-2,-2,-9,-6,-2,2,3,0,-9,-6,-1,-2,3,1,-5,-2,-4,4,1,-9,2,-6,-6,1,1,-9,-6,-8,1,8,0,-1,-2,6,-2,2,4,-5,1,9,-9,0,-9,-1,2,1,-7,9,-1,6,-7,0,-1,9,9,8,-4,1,0,-9,-6,-3,-9,2,-3,1,0,-2,-6,0,-8,-8,6,-4,1,-6,8,-6,-1,2,-1,2,-4,3,-9,4,3,-3,2,0,3,-1,8,4,9,2,-1,3,8,-1,-7,-4,-1,0,-2,-1,2,2,9,0,-2,0,-8,-1,-5,-3,0,9,-1,-9,1,8,-3,-5,1,-9,1,-1,7,8,-1,2,0,-7,1,2,-9,-7,5,8,-2,-3,0,6,1,2,1,-9,-2,-6,8,-3,7,-4,9,-2,1,4,7,0,6,-7,-1,-8,1,1,-8,8,-1,-1,-7,-6,0,1,7,-1,0,-6,2,1,-1,-1,-4,2,-2,-1,9,1,-2,-1,-8,4,-5,2,2,-9,-2,2,1,7,-4,-1,-2,7,-2,2,2,0,-2,-1,-2,4,0,6,-8,5,1,1,1,1,-2,1,7,-8,-5,9,1,-1,0,-7,-5,-1,-7,6,0,-5,-5,-3,3,2,6,-4,-5,2,-4,0,6,1,5,-1,6,-6,9,2,-2,-9,-9,-7,-1,0,-8,-9,2,3,1,-8,3,3,-1,-1,2,0,5,9,6,-5,8,-1,2,-3,-2,-2,-6,0,7,-6,0,2,-9,1,-5,-4,8,-2,-2,1,9,-2,0,7,-8,-2,5,-8,-2,6,-1,9,2,2,3,1,2,4,1,-5,-8,-5,-2}>
{
      [node_Identity_0] c = Identity (g)
      [node_Identity_1] d = Identity (c)
   }, num_scan_inputs = 1>
   f = Relu(a)
   out = Clip(f)
}
""")
inputs = {'y': np.array([-2], "int8")}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
