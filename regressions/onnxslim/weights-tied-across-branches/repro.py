# weight_tying: If on bool
# the optimised model is not valid: Nodes in a graph must be topologically sorted, however input 'd' of node: name: OpType: GRU is not output of any previous nodes. ==> Context: Bad node spec for node. 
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
main (double[2,2,4] x, int32[2] y, bool z) => (double[1,2,4] out)
   <double[1,12,4] k1 = {1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3}, double[1,12,4] k2 = {1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3}> {
   a, b, c, out = If(z) <else_branch: graph = else_branch () => (double[1,24] d, double[1,2,4] e, double[2,1,2,4] f, double[1,2,4] g) {
      d = Constant<value: tensor = double[1,24] {-0.49491255100469256,-0.34259337235745146,0.8793800843190052,0.11246087950737405,0.09350847450794575,0.9002360465823664,0.6250294290504239,0.1978573882617436,0.6494472798973336,0.6110853726926557,-0.02525772951437011,0.5519634319500824,0.8388861007085449,0.24507758121586387,0.036913253589852646,0.7738281317182056,-0.6889459318106448,0.2713677376552701,0.3530119553199569,-0.7605903150939504,-0.8396609033304885,-0.6757518600506429,-0.12644379198575173,-0.3340132157087403}> ()
      e = Constant<value: tensor = double[1,2,4] {-0.4975306524856882,-0.5129993354941562,-0.10217239668704914,0.5796798139876782,-0.22806095607297205,-0.4144144303312767,0.021308575874053437,-0.1437939131620376}> ()
      f, g = GRU<hidden_size = 4, linear_before_reset = 0, clip: float = 1.5, activations: strings = ["Relu", "Softsign"]> (x, k2, k1, d, y, e)
   }, then_branch: graph = then_branch () => (double[1,24] h, double[1,2,4] m, double[2,1,2,4] n, double[1,2,4] p) {
      h = Constant<value: tensor = double[1,24] {-0.49491255100469256,-0.34259337235745146,0.8793800843190052,0.11246087950737405,0.09350847450794575,0.9002360465823664,0.6250294290504239,0.1978573882617436,0.6494472798973336,0.6110853726926557,-0.02525772951437011,0.5519634319500824,0.8388861007085449,0.24507758121586387,0.036913253589852646,0.7738281317182056,-0.6889459318106448,0.2713677376552701,0.3530119553199569,-0.7605903150939504,-0.8396609033304885,-0.6757518600506429,-0.12644379198575173,-0.3340132157087403}> ()
      m = Constant<value: tensor = double[1,2,4] {-0.4975306524856882,-0.5129993354941562,-0.10217239668704914,0.5796798139876782,-0.22806095607297205,-0.4144144303312767,0.021308575874053437,-0.1437939131620376}> ()
      n, p = GRU<hidden_size = 4, linear_before_reset = 0, clip: float = 1.5, activations: strings = ["Relu", "Softsign"]> (x, k2, k1, h, y, m)
   }>
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], "float64").reshape(2, 2, 4),
    'y': np.array([2, 2], "int32"),
    'z': np.array(True, "bool"),
}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
