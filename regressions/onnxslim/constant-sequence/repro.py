# constant_folding: SequenceConstruct → SequenceAt on int64
# AttributeError: 'list' object has no attribute 'nbytes'
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'object has no attribute' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (int64[1] out)
   <int64 k1 = {-1}, int64[1] k2 = {9}> {
   a = SequenceConstruct(k2)
   out = SequenceAt(a, k1)
}
""")
inputs = {}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
