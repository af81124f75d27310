"""`flex_attention`, whose scores are changed and masked by generated functions."""

import re

import torch

from ..errors import RejectStatement
from ..operands import Operands
from ..registry import generator
from ..spelling import listed

# S is a score, I an index, B a condition, and K a small number.
FORMS = {
    "S": (
        *("S + (I) / K", "(S) * K", "(S) / K", "torch.tanh(S)", "torch.relu(S)", "S - (S).abs()"),
        *("torch.where(B, S, S)", "torch.where((B) | (j == 0), S, -float('inf'))"),
        *("S + BIAS[h]", "(S) * BIAS[(I) % HEADS]"),
    ),
    "I": ("I + I", "I - (I)", "(I) // K", "(I) % K", "(I) * K", "(I).abs()"),
    "B": ("I >= I", "I < K", "I == I", "(B) & (B)", "(B) | (B)", "~(B)"),
}
LEAVES = {"S": ("s",), "I": ("i", "i", "j", "j", "h", "b"), "B": ("i >= j",), "K": ("2", "3", "5")}


def _written(b: Operands, kind: str, depth: int) -> str:
    if kind not in FORMS or depth <= 0:
        return b.one_of(*LEAVES[kind])
    form = b.one_of(*FORMS[kind])
    return re.sub(r"\b[SIBK]\b", lambda hole: _written(b, hole[0], depth - b.between(1, 2)), form)


@generator("control", 0.25)  # it takes as long to compile as ten other programs
def flex(b: Operands) -> None:
    if b.profile.whole or b.profile.grad or b.profile.special:
        raise RejectStatement("its results are rounded, and the CPU has no gradient of it")
    dtype = b.dtype((torch.float32, torch.bfloat16, torch.float16))
    batch, heads, groups = b.between(1, 2), b.between(1, 3), b.one_of(1, 1, 2)
    rows, columns, width = b.size(), b.size(), b.one_of(4, 8, 16, 17)
    query = b.new([batch, heads * groups, rows, width], dtype)
    key, value = (b.new([batch, heads, columns, width], dtype) for _ in range(2))
    score = _written(b, "S", b.between(1, 3)).replace("HEADS", str(heads))
    if "BIAS" in score:
        score = score.replace("BIAS", b.new([heads * groups], torch.float32))
    more = [f"lambda s, b, h, i, j: {score}"]
    if b.chance(0.4):
        mask = f"lambda b, h, i, j: ({_written(b, 'B', 2)}) | (j == 0)"
        sizes = listed(b.sizes([batch, heads * groups, rows, columns]))
        more.append(f"create_block_mask({mask}, {sizes}, {query}.device)")
    more += ["scale=0.5"] * b.chance(0.3) + ["enable_gqa=True"] * (groups > 1)
    b.let(f"flex_attention({', '.join([query, key, value, *more])})")
