"""Random values, of which only facts that hold for every seed are returned."""

from ..operands import SOME_RANK, Operands
from ..profile import FLOATS
from ..registry import generator

# How R is drawn for a tensor X, and what is true of it.
DRAWS = {
    "torch.rand_like(X)": ("(R >= 0).all()", "(R <= 1).all()"),
    "torch.randn_like(X)": ("R.isfinite().all()",),
    "torch.randint_like(X, -3, 2)": ("((R >= -3) & (R < 2)).all()", "(R == R.floor()).all()"),
    "torch.randint(5, 6, X.shape)": ("(R == 5).all()",),
    "torch.randint(2**40, 2**41, X.shape)": ("(R >> 40 == 1).all()",),
    "torch.randperm(X.size(0))": ("(R.sort().values == torch.arange(X.size(0))).all()",),
    "torch.ones_like(X).bernoulli_(0.5)": ("(R * R == R).all()",),
    "torch.bernoulli((X > 0).to(X.dtype))": ("(R == (X > 0)).all()",),
    "torch.ones_like(X).uniform_(2, 3)": ("((R >= 2) & (R <= 3)).all()",),
    "torch.ones_like(X).random_(3, 7)": ("((R >= 3) & (R < 7)).all()",),
    "torch.ones_like(X).exponential_(2)": ("(R >= 0).all()", "R.isfinite().all()"),
    "torch.ones_like(X).geometric_(0.5)": ("(R >= 1).all()",),
    "torch.normal(torch.ones_like(X), 0.0)": ("(R == 1).all()",),
    "torch.poisson(torch.zeros_like(X))": ("(R == 0).all()",),
    "F.dropout(torch.ones_like(X), 0.5)": ("((R == 0) | (R == 2)).all()",),
    "F.dropout(X, 1.0)": ("(R == 0).all()",),
    "F.dropout1d(X.new_ones(4, 3), 0.5)": ("(R == R[:, :1]).all()",),
    "torch.multinomial(torch.ones(X.size(0)), X.size(0))": (
        "(R.sort().values == torch.arange(X.size(0))).all()",
    ),
}
# A compiler that computes R once for each reader breaks these.
OF_ANY_DRAW = (
    "(R.flip(0).contiguous().flip(0) == R).all()",
    "(torch.stack([R, R])[1] == R).all()",
    "(R.unsqueeze(-1).expand(*R.shape, 3).amax(-1) == R).all()",
    "(R == R.amax()).any()",
)
# And one that takes two draws for one finds these equal.
WIDE_DRAWS = ("torch.randint(2**40, X.shape)", "torch.rand(4, *X.shape)")


@generator("random", 3)
def fact_of_a_draw(b: Operands) -> None:
    x, draw = b.tensor(SOME_RANK, FLOATS), b.one_of(*DRAWS)
    drawn = b.let_python(draw.replace("X", x))
    for _ in range(b.between(1, 2)):
        fact = b.one_of(*b.one_of(DRAWS[draw], DRAWS[draw], OF_ANY_DRAW))
        b.note(f"{fact} of {draw}")
        b.let(fact.replace("X", x).replace("R", drawn))


@generator("random")
def two_draws(b: Operands) -> None:
    draw = b.one_of(*WIDE_DRAWS).replace("X", b.tensor(SOME_RANK))
    b.let(f"({b.let_python(draw)} != {b.let_python(draw)}).any()")
