# GRU(hidden_size, activations) on float32
# RuntimeError: graph_rewrite.cpp:298: [ConvertGRUSequenceToTensorIterator] END: node: opset5::GRUSequence GRUSequence_95939 (opset1::Reshape Transpose_95909[0]:f32[1,2,2], opset1::Constant Broadcast_95
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'ConvertGRUSequenceToTensorIterator' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,1,2] x) => (float[2,1,1,1] out)
   <float[1,3,2] k1 = {1,2,3,4,5,6}, float[1,3,1] k2 = {1,2,3}> {
   out = GRU<hidden_size = 1, activations: strings = ["ScaledTanh", "HardSigmoid"]> (x, k1, k2)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 1, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
