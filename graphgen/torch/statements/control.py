"""`torch.cond`, `torch.while_loop` and `scan`, and Python's own branches and loops."""

from ..bodies import FunctionBody
from ..builder import ScopedTensor
from ..draft import DEPENDS_ON_DATA
from ..expressions import expression, leaves_in_scope
from ..operands import SOME_RANK, Operands
from ..registry import generator
from ..spelling import listed, spell

MOST_STEPS = 9  # of a scan


def _carried(b: Operands) -> ScopedTensor:
    """What a loop carries must keep its layout."""
    x = b.tensor(SOME_RANK)
    return x if x.tensor.is_contiguous() else b.let(f"{x}.contiguous()")


def _test(b: Operands, x: ScopedTensor) -> str:
    if b.chance(0.3):
        return expression(b, bool, leaves_in_scope(b))[0]
    return b.one_of(f"{x}.sum() > 0", f"{x}.any()", None) or b.mask([])


@generator("control", 4)
@generator("nested", 2)
def cond(b: Operands) -> None:
    operands = list(dict.fromkeys(b.tensor(SOME_RANK) for _ in range(b.one_of(1, 1, 2))))
    count, branches = b.between(1, len(operands)), []
    for _ in range(2):
        body = FunctionBody(b, *(x.tensor for x in operands))
        branches.append(body.define_locally(", ".join(map(body.result_like, range(count)))))
    test = _test(b, operands[0])
    b.let_all(f"torch.cond({test}, {', '.join(branches)}, {spell(tuple(operands))})")


@generator("control", 4)
@generator("nested")
def while_loop(b: Operands) -> None:
    start = b.let("torch.tensor(0)") if b.chance(0.5) else b.index([], 3)
    carried = [*dict.fromkeys(_carried(b) for _ in range(b.one_of(1, 1, 2))), start]
    body = FunctionBody(b, *(x.tensor for x in carried))
    first, *_, counter = body.parameters
    results = [*map(body.result_like, range(len(carried) - 1)), f"{counter} + 1"]
    step = body.define_locally(", ".join(results))
    test = f"{counter} < {b.between(0, 4)}"
    test = f"({test}) & ({first}.sum() < {b.between(0, 99)})" if b.chance(0.2) else test
    parameters = ", ".join(body.parameters)
    b.let_all(f"torch.while_loop(lambda {parameters}: {test}, {step}, {spell(tuple(carried))})")


@generator("control", 2)
def scan(b: Operands) -> None:
    xs = b.find(lambda x: x.rank > 0 and 0 < x.shape[0] <= MOST_STEPS)
    xs = xs or b.new([b.between(1, 5), *b.shape(b.between(0, 2))], b.dtype())
    init = b.let(f"torch.ones({spell(b.sizes(xs.shape[1:]))}, dtype={xs.dtype})")
    init = _carried(b) if b.chance(0.5) else init
    body = FunctionBody(b, init.tensor, xs.tensor[0])
    step = body.define_locally(f"{body.result_like(0)}, {body.result_like(1)}")
    b.note(DEPENDS_ON_DATA)  # inductor makes it a loop that reads its counter
    reverse = {"reverse": True} if b.chance(0.3) else {}
    b.let_all(f"torch._higher_order_ops.scan({step}, {listed([init, xs], **reverse)})")


@generator("control")
def branch(b: Operands) -> None:
    """Dynamo breaks the graph at a test of data, and guards on a test of a size."""
    x = b.target(SOME_RANK)
    b.do(f"if {_test(b, x)}:\n    {x}.add_({b.partner(x)})")


@generator("control")
def loop(b: Operands) -> None:
    x = b.target(SOME_RANK)
    step = b.one_of(f"{x}[i] += {x}[i - 1]", f"{x}[i] = {x}[i - 1] * 2", f"{x}[:i] += 1")
    b.do(f"for i in range(1, {min(x.shape[0], 4)}):\n    {step}")
