"""Models for `bench`: a few of each kind of work, with seeded weights and inputs."""

import re
from zlib import crc32

import numpy as np
import onnx

from tensorsmith.graphgen.onnx.case import Case

_HEADER = '<ir_version: 8, opset_import: ["" : 17]>'
_WEIGHT = re.compile(r"[WB]_")  # inputs that are so named become constants

WORKLOADS = {
    "conv/residual": """(float[1,32,28,28] x, float[32,32,3,3] W_a, float[32] B_a,
                         float[32,32,3,3] W_b) => (float[1,32,28,28] y) {
        a = Conv<pads = [1,1,1,1]>(x, W_a, B_a)  r = Relu(a)  b = Conv<pads = [1,1,1,1]>(r, W_b)
        s = Add(b, x)  y = Relu(s) }""",
    "conv/separable": """(float[1,32,56,56] x, float[32,1,3,3] W_d, float[64,32,1,1] W_p)
                         => (float[1,64,28,28] y) {
        d = Conv<group = 32, pads = [1,1,1,1]>(x, W_d)  r = Relu(d)  p = Conv(r, W_p)
        y = MaxPool<kernel_shape = [2,2], strides = [2,2]>(p) }""",
    "attention/heads": """(float[4,128,32] q, float[4,128,32] k, float[4,128,32] v)
                          => (float[4,128,32] y) <float scale = {0.17677669}> {
        t = Transpose<perm = [0,2,1]>(k)  s = MatMul(q, t)  z = Mul(s, scale)  p = Softmax(z)
        y = MatMul(p, v) }""",
    "attention/feed-forward": """(float[1,64,128] x, float[128,512] W_up, float[512] B_up,
                                  float[512,128] W_down, float[128] B_gain, float[128] B_shift)
                                 => (float[1,64,128] y)
                                 <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
        u = MatMul(x, W_up)  h = Add(u, B_up)  d = Div(h, root)  e = Erf(d)  g = Add(e, one)
        m = Mul(h, g)  a = Mul(m, half)  o = MatMul(a, W_down)  s = Add(o, x)
        y = LayerNormalization(s, B_gain, B_shift) }""",
    "decoder/block": """(float[1,16,128] x, float[1,4,112,32] past_k, float[1,4,112,32] past_v,
                         float[16,32] B_cos, float[16,32] B_sin, float[16,128] B_mask,
                         float[128] B_first, float[128,384] W_qkv, float[128,128] W_out,
                         float[128] B_second, float[128,352] W_gate, float[128,352] W_up,
                         float[352,128] W_down) => (float[1,16,128] y)
                        <float eps = {1e-5}, float scale = {0.17677669},
                         int64[4] heads = {1,16,12,32}, int64[3] width = {1,16,128}> {
        xx = Mul(x, x)  xm = ReduceMean<axes = [-1]>(xx)  xe = Add(xm, eps)  xr = Sqrt(xe)
        xn = Div(x, xr)  a = Mul(xn, B_first)  p = MatMul(a, W_qkv)  ph = Reshape(p, heads)
        pt = Transpose<perm = [0,2,1,3]>(ph)  q, k, v = Split<axis = 1>(pt)
        q1, q2 = Split<axis = 3>(q)  qn = Neg(q2)  qh = Concat<axis = 3>(qn, q1)
        qc = Mul(q, B_cos)  qs = Mul(qh, B_sin)  qr = Add(qc, qs)
        k1, k2 = Split<axis = 3>(k)  kn = Neg(k2)  kh = Concat<axis = 3>(kn, k1)
        kc = Mul(k, B_cos)  ks = Mul(kh, B_sin)  kr = Add(kc, ks)
        keys = Concat<axis = 2>(past_k, kr)  values = Concat<axis = 2>(past_v, v)
        kt = Transpose<perm = [0,1,3,2]>(keys)  s = MatMul(qr, kt)  z = Mul(s, scale)
        m = Add(z, B_mask)  w = Softmax(m)  c = MatMul(w, values)
        ct = Transpose<perm = [0,2,1,3]>(c)  cj = Reshape(ct, width)  o = MatMul(cj, W_out)
        h = Add(x, o)  hh = Mul(h, h)  hm = ReduceMean<axes = [-1]>(hh)  he = Add(hm, eps)
        hr = Sqrt(he)  hn = Div(h, hr)  b = Mul(hn, B_second)  g = MatMul(b, W_gate)
        gs = Sigmoid(g)  ga = Mul(g, gs)  u = MatMul(b, W_up)  gu = Mul(ga, u)
        d = MatMul(gu, W_down)  y = Add(h, d) }""",
    "elementwise/gate": """(float[512,512] x, float[512,512] z) => (float[512,512] y) {
        s = Sigmoid(x)  g = Mul(x, s)  t = Tanh(z)  y = Mul(g, t) }""",
    "elementwise/broadcast": """(float[64,64,64] x, float[64] B_row, float[64,1,1] B_plane)
                                => (float[64,64,64] y) {
        a = Add(x, B_row)  m = Mul(a, B_plane)  r = Relu(m)  y = Sub(r, x) }""",
    "reduction/rows": """(float[512,512] x) => (float[512,1] y) {
        m = ReduceMean<axes = [1]>(x)  c = Sub(x, m)  q = Mul(c, c)
        y = ReduceMean<axes = [1]>(q) }""",
    "reduction/columns": """(float[512,512] x) => (float[512,512] y) {
        m = ReduceMax<axes = [0]>(x)  c = Sub(x, m)  y = LogSoftmax<axis = 0>(c) }""",
}


def workload(name: str) -> Case:
    model = onnx.parser.parse_model(f"{_HEADER} workload {WORKLOADS[name]}")
    rng, inputs = np.random.default_rng(crc32(name.encode())), {}
    for value in list(model.graph.input):
        shape = [dim.dim_value for dim in value.type.tensor_type.shape.dim]
        array = rng.standard_normal(shape, np.float32)
        if _WEIGHT.match(value.name):
            array /= np.float32(np.sqrt(max(shape)) if value.name[0] == "W" else 1)
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, value.name))
            model.graph.input.remove(value)
        else:
            inputs[value.name] = array
    return Case(model, (inputs,))
