"""Formulas that take a tensor apart, treat the parts alike, and put them together again."""

JOIN = "<torch.cat|torch.cat|torch.stack>"
SOME = "<p, q, r|p, q, r|p, q|q, r|r, p, q|y, p, q|p, q, r, y|p, y, q, r|p, q, p>"
SPLIT = "p, q, r = <torch.split(x, 2, 1)|x.split([2, 2, 2], 1)|x.split(2, -1)>;"
UNBIND = "p, q, r = <torch.unbind(x, 1)|x.unbind(1)|x.unbind(-2)>;"
EACH = "<torch.tanh|torch.sigmoid|F.relu|torch.nan_to_num|torch.detach>"
BOTH = "<torch.add|torch.sub|torch.mul|torch.div>"
LINEARS = "x[m,k] y[m,k] w[o,k]:weight u[o,k]:weight bias[o]:weight c[o]:weight"

# fmt: off
BRANCHING = {
    "split": [
        ("x[m,k]", "torch.cat(x.<split|chunk>(2, <0|1>), <1|0>)"),
        ("x[m,6]", "p, q, r = x.split([1, 2, 3], 1); torch.cat([p, q], 1) + r"),
        ("x[m,6] y[m,2]", f"{SPLIT} {JOIN}([{SOME}], <1|1|0|-1>)"),
        ("x[m,6] y[m,2]", f"{SPLIT} {JOIN}([{SOME}], <1|1|2>); <p * 2|r + y|torch.cat([q, r], 1)>"),
        ("x[m,8]", "p, q = x.split(4, 1); r, s = p.split(2, 1); torch.cat([r, s, q], 1)"),
        ("x[m,2,k]", "p, q = x.split(1, 1); torch.stack([p.squeeze(1), q.squeeze(1)], <1|0|2>)"),
        ("x[m,k] y[m,j]", "torch.cat([x, y], 1).split([k, j], 1)"),
        ("x[m,k] y[m,k]", "p, = torch.split(x, [k], 1); torch.cat([p, y], <0|1>)"),
        (
            "x[m,12] y[m,2,2]",
            "s, t, u = torch.split(x, 4, 1); p = torch.reshape(s, (m, 2, 2));"
            "q = torch.reshape(t, (m, 2, 2)); r = torch.reshape(u, (m, 2, 2));"
            f"torch.stack([{SOME}], <0|1>)",
        ),
        ("x[m,6]", f"{SPLIT} torch.cat([p.view(-1, 1, 2), q.view(-1, 1, 2), r.view(-1, 1, 2)], 1)"),
    ],
    "unbind": [
        ("x[3,k]", "torch.stack(x.unbind(0), 1)"),
        ("x[m,3,k] y[m,k]", f"{UNBIND} {JOIN}([{SOME}], <1|1|0|-1>)"),
        ("x[m,3,k] y[m,k]", f"{UNBIND} {JOIN}([{SOME}], 1); <p * 2|r + y>"),
        ("x[m,k] y[m,k]", "p, q = torch.unbind(torch.stack([x, y], <0|1>), <0|1>); p + 1; q * x"),
    ],
    "select_cat": [
        ("x[m,3,k]", "torch.cat([x[:, 0], x[:, 1], x[:, <2|2|0>]], 1)"),
        ("x[m,2,k]", "torch.cat([x[:, 0].unsqueeze(<0|1>), x[:, 1].unsqueeze(<0|1>)], <0|1>)"),
    ],
    "batch_": [
        ("x[m,6]", f"{SPLIT} {JOIN}([{EACH}(p), {EACH}(q), {EACH}(r)], 1)"),
        ("x[m,k] y[m,k]", f"{EACH}(x) + 1; {EACH}(y) + 2"),
        ("x[m,k] y[m,k]", "torch.clamp(x, min=0, max=1) * y; torch.clamp(y, min=0, max=<1|2>) * x"),
        ("x[m,k] y[m,k] z[m,k]:positive", f"{BOTH}(x, z); {BOTH}(y, z)"),
        (LINEARS, "F.linear(x, w, <bias|None>) * 2; F.linear(<x|y>, u, <c|None>) + 1"),
        (LINEARS, "F.linear(x, w, bias); F.linear(<x|y>, u, c)"),
        (
            "x[m,k] y[m,k] w[k] c[k]",
            "F.layer_norm(x, (k,), <w|None>, <c|None>); F.layer_norm(y, (k,), <w|None>, <w|c>)",
        ),
    ],
}
# fmt: on
