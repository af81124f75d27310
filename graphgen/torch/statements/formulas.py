"""What inductor's passes look for, by the pass, and idioms that OpInfo has no usable sample of.

A formula is Python. Ahead of it stand its operands: `a[m,k]` is a tensor whose sizes are drawn and
may be named in the formula, and `x[...]` is one of any shape. After a colon comes its kind: a
dtype, `weight`, `positive`, or the size that it is an index into. `C` is a number.
`<this|that>` is a choice, which is made alike wherever it is repeated.
"""

from .branching import BRANCHING

QKV = "q[b,h,s,e] k[b,h,t,e] v[b,h,t,e]"
HEADS_LAST = "q[b,s,h,e] k[b,t,h,e] v[b,t,h,e]"
SCORES = "p = q.permute(0, 2, 1, 3) @ k.permute(0, 2, 1, 3).transpose(-2, -1);"
VALUES = "@ v.permute(0, 2, 1, 3)"
IMAGE = "x[b,c,h,w]"
CONV = f"{IMAGE} f[o,c,3,3]:weight"
LINEAR = "x[m,k] w[o,k]:weight bias[o]:weight"
STATISTICS = "mean[o]:weight var[o]:positive gamma[o]:weight beta[o]:weight"

# fmt: off
FORMULAS = {
    # Before autograd.
    **BRANCHING,
    "sink_cat": [
        ("x[m,k] y[m,k]", "torch.cat([x, y], 0).view(-1).relu()"),
        ("x[m,k] y[m,k]", "torch.cat([x, y], 1).tanh()"),
    ],
    "permute_fusion": [
        ("x[b,m,k] w[o,k]:weight", "F.linear(x, w).permute(0, 2, 1)"),
        ("x[b,k,m] w[o,k]:weight", "F.linear(x.permute(0, 2, 1), w)"),
        ("x[b,k,m] y[b,k,j]", "torch.bmm(x.permute(0, 2, 1), y)"),
    ],
    "einsum": [
        ("x[b,m] y[b,m,k]", 'torch.einsum("bm,bmk->bk", x, y)'),
        ("x[b,m,k] y[b,k,j]", 'torch.einsum("bmk,bkj->bjm", x, y)'),
    ],
    "conv_bn": [
        (f"{CONV} {STATISTICS}", "F.batch_norm(F.conv2d(x, f, padding=1), mean, var, gamma, beta)"),
        (
            f"{CONV} bias[o]:weight {STATISTICS}",
            "torch.batch_norm(torch.conv2d(x, f, <bias|None>, 1, 1), gamma, <beta|None>, mean, var,"
            "False, 0.1, 1e-3, False)",
        ),
        (
            f"{IMAGE} f[c,o,3,3]:weight {STATISTICS}",
            "F.batch_norm(F.conv_transpose2d(x, f), mean, var, <gamma|None>, <beta|None>)",
        ),
    ],
    # The joint graph.
    "constant_fold": [
        ("x[...]", "(x + torch.zeros_like(x)) * C"),
        ("x[m,k]", "x * torch.ones(m, k)"),
        ("x[m,k]", "x / torch.ones(k, dtype=x.dtype) - torch.zeros(1, 1)"),
        ("x[...]", "x * (torch.full_like(x, C) * C + 1)"),
        ("x[...]", "x * 0 + (x - x)"),
    ],
    "pointless_convert": [("x[...]", "x.to(torch.float16).to(torch.float64)")],
    "pointless_view": [("x[m,k]", "x.view(-1).view(m, k) + 1")],
    "pointless_permute": [("x[m,k,j]", "x.permute(1, 2, 0).permute(2, 0, 1) * 2")],
    "bmm_to_mm": [("x[1,m,k] y[1,k,j]", "torch.bmm(x, y)")],
    "softmax": [
        ("x[m,k]", "(x * C).softmax(-1)"),
        ("x[m,k] y[m,1]", "(x / y).softmax(1)"),
        ("x[m,k] y[1,k]", "(x * y).log_softmax(0)"),
        ("x[m,k]", "p = x * C; (p - p.amax(1, keepdim=True)).exp()"),
        ("x[m,k]", "p = (x - x.amax(1, keepdim=True)).exp(); p / p.sum(1, keepdim=True)"),
    ],
    "auto_chunker": [  # a product that is larger than its operands, and a loss
        (
            "x[<8|12>,2] w[o,2]:weight bias[o]:weight i[<8|12>]:o",
            'F.cross_entropy(<F.linear(x, w, bias)|x @ w.t() * C|(x @ w.t()).tanh()>, i,'
            'reduction=<"mean"|"sum">, ignore_index=<-100|1>)',
        ),
        (
            "x[8,2] w[2,o]:weight y[8,o]",
            "p = x @ w; <p.exp()|p.log_softmax(1)|p.softmax(1) * y|(p - y) * p|p.amax(1)>.sum()",
        ),
    ],
    "scatter_upon_const": [
        ("i[m,1]:k", "torch.full((m, k), C).scatter(1, i, C)"),
        ("x[m,k] i[m]:k", "F.cross_entropy(x, i, label_smoothing=0.1, ignore_index=1)"),
    ],
    "sfdp": [
        (QKV, "(q @ k.transpose(-2, -1) / 2.0).softmax(-1) @ v"),
        (QKV, "(q @ k.transpose(-2, -1) * 0.5).softmax(-1) @ v"),
        (f"{QKV} m[s,t]", "(q @ k.transpose(-2, -1) / 3.0 + m).softmax(-1) @ v"),
        (f"{QKV} m[b,1,1,t]", "(q @ k.transpose(-2, -1) + m).softmax(-1) @ v"),
        ("q[b,s,e] k[b,t,e] v[b,t,e]", "torch.bmm(torch.bmm(q, k.mT).softmax(-1), v)"),
        (HEADS_LAST, f"{SCORES} (p / 2.0).softmax(-1) {VALUES}"),
        (f"{HEADS_LAST} m[b,1,s,t]", f"{SCORES} (p / 2.0 + m).softmax(-1) {VALUES}"),
        (f"{HEADS_LAST} m[b,1,1,t]", f"{SCORES} (p + m).softmax(-1) {VALUES}"),
        (
            f"{HEADS_LAST} m[b,t]",
            f"{SCORES} r = (m == 0).view(b, 1, 1, t).expand_as(p);"
            f"(p / 2.0).masked_fill(r, torch.full((), NEG_INF)).softmax(-1) {VALUES}",
        ),
        (
            f"{HEADS_LAST} m[1,1,s,t]:bool",
            f"{SCORES} r = torch.where(m, p / torch.full((), 2.0), torch.full((), -1e4));"
            f"r.softmax(-1) {VALUES}",
        ),
    ],
    "scaled_dot_product": [
        (f"{QKV} m[s,t]:bool", "F.scaled_dot_product_attention(q, k, v, m, scale=C)"),
        (QKV, "F.scaled_dot_product_attention(q, k, v, is_causal=<True|False>)"),
    ],
    # After autograd.
    "cat_slice_cat": [("x[m,k] y[m,j]", "p = torch.cat([x, y], 1); torch.cat([p, p[:, :k]], 1)")],
    "slice_scatter": [
        (
            "x[m,2] y[m,3] z[m,k]",
            "p = x.<new_empty|new_zeros>(m, 5).slice_scatter(<x|x * 2|z @ z.t() @ x>, 1, 0, 2);"
            "p.slice_scatter(<y|y.cumsum(0)|y.sort(1)[0]>, 1, 2, 5)",
        ),
        (
            "x[2,k] y[k,k]",
            "p = x.new_empty(4, k); p[:2].copy_(x @ y); p[2:].copy_(<x|x.cumsum(1)>); p * 2",
        ),
    ],
    "std_var": [("x[m,k]", "x.var(<0|1|None>, correction=<0|1>); x.std(<0|1|None>)")],
    "addcdiv": [("x[m,k] y[m,k] z[m,k]:positive", "<x + y / z * C|x.addcdiv(y, z, value=C)>")],
    "dtype_conversion": [
        ("x[m,k]", "p = x.<half|bfloat16|double>(); p * 2; x.<half|bfloat16|double>().t() @ p"),
    ],
    "mm_plus_mm": [("a[m,k] b[k,j] c[m,k] d[k,j]", "torch.mm(a, b) + torch.mm(c, d)")],
    "addmm": [
        ("a[m,k] b[k,j] c[j]", "torch.mm(a, b) + c"),
        ("a[m,k] b[k,j] c[m,j]", "torch.addmm(c, a, b, beta=C, alpha=C).relu()"),
        ("a[b,m,k] y[b,k,j] c[j]", "torch.baddbmm(c, a, y, beta=0, alpha=C)"),
    ],
    "decompose_mm": [
        ("a[m,1] b[1,j]", "a @ b"),
        ("a[1,k] b[k,j]", "a @ b"),
        ("a[b,1,k] y[b,k,1]", "a @ y"),
    ],
    "pointless_cumsum": [("x[m,k]", "torch.full((m, k), C, dtype=x.dtype).cumsum(1) + x")],
    "reuse_partial": [
        ("x[m,k]", "x.amax(1, keepdim=True) - x.amax()"),
        ("x[m,k]", "x.amin(0) + x.min()"),
    ],
    "noop": [
        ("x[m,k] y[m,k]", "x.slice_scatter(y, 0, 0, m) + 1"),
        ("x[m,k]", "F.pad(x.repeat(1, 1), (0, 0)) ** 1"),
        ("x[m,k]", "x[:, 0:k].ceil().view(x.dtype)"),
    ],
    # Freezing, and oneDNN's fusions.
    "binary_folding": [
        (f"{CONV} y[o,1,1]:weight", "F.conv2d(x, f, padding=1) * y + C"),
        (f"{LINEAR} y[o]:weight", "(F.linear(x, w, bias) - y) / C"),
    ],
    "conv_fusion": [
        (f"{CONV} y[b,o,h,w]", "(F.conv2d(x, f, padding=1) + y).relu()"),
        (CONV, "p = F.conv2d(x, f, padding=1); p * (p + 3).clamp(0, 6) / 6"),
        (f"{IMAGE} f[o,c,1,1]:weight", "p = F.conv2d(x, f); torch.where(p > 0, p, p * C)"),
        (f"{IMAGE} f[c,o,3,3]:weight", "F.hardtanh(F.conv_transpose2d(x, f, stride=2), -1, 2)"),
    ],
    "linear_fusion": [
        (LINEAR, "p = F.linear(x, w, bias); p * p.sigmoid()"),
        (LINEAR, "p = F.linear(x, w) + bias; p * 0.5 * (1 + (p * 0.7071067811865476).erf())"),
        (f"{LINEAR} y[m,o]", "F.linear(x, w, bias) + y"),
    ],
    "linear_bfloat16": [
        (
            "x[b,m,k] w[o,k]:bfloat16 bias[o]:bfloat16 y[b,m,o]:bfloat16",
            "p = F.linear(x.bfloat16(), w, <bias|None>);"
            "<p.relu()|F.gelu(p)|F.silu(p)|p + y|y * p|p + bias|F.leaky_relu(p)|F.hardtanh(p)>",
        ),
    ],
    "matmul_fuse": [("x[m,k] u[k,j]:weight v[k,j]:weight w[k,j]:weight", "x @ u; x @ v; x @ w")],
    "woq": [
        ("x[m,k] w[o,k]:int8 s[o]", "F.linear(x, w.to(x.dtype)) * s"),
        ("x[m,k] w[k,o]:int8 s[o]", "torch.mm(x, w.to(x.dtype)) * s"),
        (
            "x[b,m,16] w[o,16]:int8 u[j,16]:int8 s[o]:bfloat16 t[j]:bfloat16",
            "p = x.bfloat16(); F.linear(p, w.bfloat16()) * s; F.linear(p, u.bfloat16()) * t",
        ),
    ],
    # Loops that the scheduler fuses, reorders, tiles and splits.
    "fusion.": [
        ("x[m,k]", "p = x - x.mean(1, True); p * (p.pow(2).mean(1, True) + 1).rsqrt()"),
        ("x[m,k]", "x.sum(0); x.sum(1)"),
        ("x[m,k] y[k,m]", "(x + y.t()).amax(0)"),
        ("x[m,k] y[k,m]", "(x * y.t()).argmax()"),
        ("x[m,m]", "x - x.sum(1) + x.t()"),
        ("x[m,k] y[m,k]", "p, q = x.chunk(2, -1); torch.cat([-q, p], -1) * y"),
        ("x[b,4,h,w] y[2]", "(x.view(b, 2, 2, h, w) * y.view(2, 1, 1, 1)).flatten(1, 2) + x"),
        ("x[m,k,j] y[k]", "p = x.permute(2, 0, 1) * y; p.contiguous(); p.sum(1)"),
        ("x[m,k] y[m,k] z[m,k]", "x + C * y * z"),
        ("x[m,k]:positive", "1 / x.sqrt()"),
    ],
    "unlisted": [  # public calls that OpInfo has no entry for
        ("x[m]", "x * torch.hann_window(m, False) + torch.hamming_window(m, True, 0.5, 0.25)"),
        ("x[m]", "x * torch.bartlett_window(m) + torch.blackman_window(m, periodic=False)"),
        ("x[m]", "x * torch.kaiser_window(m, True, 2.0)"),
        ("x[m]", "x + torch.fft.fftfreq(m, 0.5); torch.fft.rfftfreq(m, dtype=x.dtype)"),
        ("x[m,k]", "x.clone().fill_diagonal_(C, wrap=True)"),
        ("x[m,k]", "torch.as_tensor(x, dtype=torch.float64) + torch.asarray(x, copy=True)"),
        ("x[m,k] y[k]", "x.type_as(y).type(torch.float64) + x.new_tensor([C, 2])[1]"),
        ("a[m,k] b[k,j] c[j,o]", "torch.chain_matmul(a, b, c)"),
        ("x[m,k,j]", "torch.norm_except_dim(x, 2, 1) + torch.frobenius_norm(x, [0, 2], True)"),
        ("x[m,k]", "torch.select_copy(x, 1, -1); torch.slice_copy(x, 0, 1, None, 2)"),
        ("x[m,k]", "torch.split_copy(x, 2, 1); torch.detach_copy(x)"),
        ("x[m,2]", "torch.view_as_real_copy(torch.view_as_complex_copy(x) * C)"),
        ("x[t,b,c] w[2,c,o] bias[o]", "torch.conv_tbc(x, w, bias, 1)"),
        (CONV, "torch.convolution(x, f, None, [2], [1], [1], False, [0], 1)"),
        ("x[b,c,w]", "F.lp_pool1d(x, 2, 2, ceil_mode=True); F.max_pool1d_with_indices(x, 2, 1, 1)"),
        ("x[b,c,2,h,w]", "F.lp_pool3d(x, 2, 2, 1)"),
        ("x[b,4,h,w]", "F.native_channel_shuffle(x, 2)"),
        ("t[b,3,4]", "F.affine_grid(t, [b, 1, 2, 3, 2], True)"),
        ("x[b,8,6]", "F.fold(x, (3, 4), 2, dilation=1, padding=0, stride=1)"),
        (f"{IMAGE} g[b,2,3,2]", "torch.grid_sampler(x, g, 0, 1, True)"),
        ("x[b,k] h[b,2] u[6,k] w[6,2]", "torch.gru_cell(x, h, u, w)"),
        ("x[b,k] h[b,2] c[b,2] u[8,k] w[8,2]", "torch.lstm_cell(x, (h, c), u, w)"),
        ("x[b,k] h[b,j] u[j,k] w[j,j] c[j]", "torch.rnn_relu_cell(x, h, u, w, c, c)"),
        ("x[m,k] mean[k] var[k]:positive", "torch.batch_norm_update_stats(x, mean, var, 0.5)"),
        ("x[5,k]", 'torch.segment_reduce(x, "max", lengths=torch.tensor([2, 3]), initial=C)'),
        (
            "x[m,k] s[k]:positive i[k]:4",
            "torch.fake_quantize_per_channel_affine(x, s, i.int(), 1, 0, 7)",
        ),
        ("x[m,k] y[m,k]", "torch._foreach_norm([x, y], 1); torch._foreach_max([x, y])"),
        ("x[m,k] y[j]", "nn.utils.parameters_to_vector([x, y]); nn.utils.get_total_norm([x, y])"),
    ],
    "idioms": [
        ("w[r,k]:weight i[m,j]:r", "F.embedding(i, w, padding_idx=0).sum(1)"),
        ("i[m]:k x[m,k]", "F.one_hot(i, k) * x"),
        ("x[m,k] i[j]:m l[j]:k", "x[i, l]"),
        ("x[m,k,o] i[j,1]:m l[r]:o", "x[i, :, l]"),
        ("x[m,k]", "x.gather(1, x.argsort(dim=1, stable=True, descending=True))"),
        (IMAGE, "p, i = F.max_pool2d(x, 2, return_indices=True); F.max_unpool2d(p, i, 2)"),
        ("x[b,c,4,h,w]", "p, i = F.max_pool3d(x, 2, return_indices=True); F.max_unpool3d(p, i, 2)"),
        (IMAGE, "F.fold(F.unfold(x, 2, padding=1), (h, w), 2, padding=1)"),
        (f"{IMAGE} t[b,2,3]", "F.grid_sample(x, F.affine_grid(t, [b, c, 3, w], False))"),
        (IMAGE, 'F.interpolate(x, (3, 5), mode="bicubic", antialias=True)'),
        (IMAGE, "F.lp_pool2d(x, 2, 2)"),
        ("x[m,k]", "torch.fake_quantize_per_tensor_affine(x, 0.25, 3, 0, 15)"),
        # Eager does not check that the sequences are alike, as its manual demands. `cat` does.
        ("x[m,k] y[j,k]", "z = torch.cat([x, y]); nn.utils.rnn.pad_sequence([x, y], False, C)"),
        ("x[m,m]", "torch.linalg.eigvalsh(x + x.mT)"),
        ("x[6,2,4] i[2,2]:3", "F.ctc_loss(x.log_softmax(2), i, (6, 5), (2, 1), blank=3)"),
        ("x[m,k]", "torch.empty_like(x).copy_(x) + x.new_empty(k).fill_(C)"),
    ],
}
# fmt: on
