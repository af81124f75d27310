"""What happens between the calls of a compiled function: each time, one thing changes."""

import re
from typing import NamedTuple

from ..errors import RejectStatement
from .blocks import effect, suite
from .builder import PythonBuilder


class Mode(NamedTuple):
    """A call is made in it, and `forward` has a value that depends on it."""

    around: str  # with {} for the call
    shown_by: str


def _setting(setter: str, value: str, usual: str) -> str:
    return f"{setter}({value})\n{suite('try', '{}')}\n{suite('finally', f'{setter}({usual})')}"


MODES = (
    Mode(suite("with torch.no_grad()", "{}"), "torch.is_grad_enabled()"),
    Mode(suite("with torch.no_grad()", "{}"), "(x * 2).requires_grad"),
    Mode(suite("with torch.inference_mode()", "{}"), "torch.is_grad_enabled()"),
    Mode(suite("with torch.autocast('cpu')", "{}"), "x[None].cpu() @ x[:, None].cpu()"),
    Mode(suite("with torch.autocast('cpu')", "{}"), "torch.is_autocast_enabled('cpu')"),
    Mode(_setting("torch.set_default_dtype", "torch.float64", "torch.float32"), "torch.ones(2)"),
    Mode(
        _setting("torch.set_default_dtype", "torch.float64", "torch.float32"),
        "torch.get_default_dtype()",
    ),
    Mode(
        _setting("torch.use_deterministic_algorithms", "True", "False"),
        "torch.are_deterministic_algorithms_enabled()",
    ),
)


def change(b: PythonBuilder, source: str) -> str:
    """A statement that changes something which `source` names."""
    words = set(re.findall(r"\w+", source))
    own = [each for each in b.own if each.result == "change" and not words.isdisjoint(each.words)]
    if own and b.chance(0.4):
        return b.produce(own, 1)[0]
    read = [each for each in b.variables if words.issuperset(each.name.split("."))]
    if not read:
        raise RejectStatement("it reads nothing")
    variable = b.one_of(*read)
    return b.use(variable, "change", 1)[0] if b.chance(0.6) else effect(b, [variable])
