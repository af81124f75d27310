# Unique → Einsum on int32
# RuntimeError: graph_rewrite.cpp:298: [EinsumDecomposition] END: node: opset7::Einsum t25 (opset10::Unique t25[2]:i64[1]) -> (i64[1]) CALLBACK HAS THROWN: Check 'target->get_output_size() == replacemen
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'RuntimeError' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<
   ir_version: 7,
   opset_import: ["" : 13],
   producer_name: "tensorsmith"
>
main (int32[1] x2) => (int64[1] t25) {
   t3, t4, t5 = Unique(x2)
   t25 = Einsum<equation = "i"> (t5)
}
""")
inputs = {'x2': np.array([1], "int32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
