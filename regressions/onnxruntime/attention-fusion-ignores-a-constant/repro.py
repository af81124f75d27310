# AttentionFusion: ReduceMean … Add on float32, unless Mul's B is 2
# out[1, 1, 1] is 7586.8633, expected 5870.2578; allowed 5870.2179 to 5870.29772; 32 of 48 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 6, opset_import: ["" : 11]>
main (float[N,M,8] x, int32[N,M] y) => (float[?,?,?] out)
   <float k1 = {2}, float k2 = {1}, float[8] k3 = {1,2,3,4,5,6,7,8}, float[8] k4 = {1,2,3,4,5,6,7,8}, int64[4] k5 = {0,0,2,4}, float[8,8] k6 = {1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1}, float[8] k7 = {1,2,3,4,5,6,7,8}, int64[4] k8 = {0,0,2,4}, float k9 = {2}, float k10 = {1}, float k11 = {-10000}, float[8,8] k12 = {1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1}, float[8] k13 = {1,2,3,4,5,6,7,8}, int64[4] k14 = {0,0,2,4}, int64[3] k15 = {0,0,8}, float[8,8] k16 = {1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1}, float[8] k17 = {1,2,3,4,5,6,7,8}, float[8] k18 = {1,2,3,4,5,6,7,8}, float[8,8] k19 = {1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1}> {
   a = ReduceMean<axes = [-1]> (x)
   b = Sub(x, a)
   c = Pow(b, k1)
   d = ReduceMean<axes = [-1]> (c)
   e = Add(d, k2)
   f = Sqrt(e)
   g = Div(b, f)
   h = Mul(g, k18)
   m = Add(h, k3)
   n = MatMul(m, k19)
   p = Add(n, k4)
   q = Reshape(p, k5)
   r = Transpose<perm = [0, 2, 1, 3]> (q)
   s = MatMul(m, k6)
   t1 = Add(s, k7)
   t2 = Reshape(t1, k8)
   t3 = Transpose<perm = [0, 2, 3, 1]> (t2)
   t4 = MatMul(r, t3)
   t5 = Div(t4, k9)
   t6 = Unsqueeze<axes = [1]> (y)
   t7 = Unsqueeze<axes = [2]> (t6)
   t8 = Cast<to = 1> (t7)
   t9 = Sub(k10, t8)
   t10 = Mul(t9, k11)
   t11 = Add(t5, t10)
   t12 = Softmax<axis = 3> (t11)
   t13 = MatMul(m, k12)
   t14 = Add(t13, k13)
   t15 = Reshape(t14, k14)
   t16 = Transpose<perm = [0, 2, 1, 3]> (t15)
   t17 = MatMul(t12, t16)
   t18 = Transpose<perm = [0, 2, 1, 3]> (t17)
   t19 = Reshape(t18, k15)
   t20 = MatMul(t19, k16)
   t21 = Add(t20, k17)
   out = Add(t21, m)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0], "float32").reshape(3, 2, 8),
    'y': np.array([1, 2, 3, 4, 5, 6], "int32").reshape(3, 2),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['AttentionFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([12945.6, 12630.2, 11928.601, 11002.801, 10079.601, 9450.6, 9472.2, 10565.601, 12948.627, 12629.505, 11927.473, 11001.184, 10077.438, 9447.837, 9468.778, 10561.465, 6888.1055, 6996.812, 6721.537, 6166.4414, 5924.9614, 5601.3945, 5420.32, 5662.3477, 5953.4946, 5870.258, 6123.7817, 6001.683, 5638.2695, 5192.7505, 4889.705, 5009.745, 5897.849, 5313.8276, 4877.4556, 4834.3247, 5470.6226, 5658.948, 5548.4985, 5356.848, 5897.463, 5313.061, 4876.314, 4832.8145, 5484.1836, 5656.562, 5545.7344, 5353.7124], "float32").reshape(3, 2, 8)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
