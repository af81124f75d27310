# ONNX front end: Loop on int64
# RuntimeError: Loop: Model references undeclared parameters: opset1::Parameter x17 () -> (boolean[])
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Model references undeclared parameters' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<
   ir_version: 7,
   opset_import: ["" : 12],
   producer_name: "tensorsmith"
>
main (uint32[2] x9) => (uint32[4,2] t27)
   <int64 c24 = {4}, bool c25 = {1}> {
   t26, t27 = Loop(c24, c25, x9) <body: graph = body23 (int64 x16, bool x17, uint32[2] x18) => (bool[] t21, uint32[] t20, uint32[] t22) 
      <uint32 c19 = {5}>
{
      [node_Identity_0] t20 = Identity (x18)
      t21 = Identity(x17)
      t22 = Where(t21, x18, t20)
   }>
}
""")
inputs = {'x9': np.array([2, 6], "uint32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
