"""Generated bodies and arithmetic on sizes, and how programs that hold them are judged."""

import math
from dataclasses import replace
from functools import partial
from random import Random

import pytest
import torch
from torch._higher_order_ops.scan import scan_op

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen.torch import stand_ins
from tensorsmith.graphgen.torch.errors import RejectStatement
from tensorsmith.graphgen.torch.expressions import computed
from tensorsmith.graphgen.torch.operands import Operands
from tensorsmith.graphgen.torch.profile import Options, draw_profile
from tensorsmith.graphgen.torch.registry import GENERATORS
from tensorsmith.graphgen.torch.statements import extensions, patterns
from tensorsmith.graphgen.torch.statements.formulas import FORMULAS
from tensorsmith.graphgen.torch.validity import Validity
from tensorsmith.graphgen.torch.verification import is_valid, loaded, quick_eager
from tensorsmith.oracles.torch.modes import Undisturbed

RULES = {rule.add for topic in ("control", "transform", "random") for rule in GENERATORS[topic]}


@pytest.fixture(autouse=True)
def without_opinfo(monkeypatch):
    """It takes seconds to import."""
    monkeypatch.setitem(GENERATORS, "operator", GENERATORS["arithmetic"])


def builder(seed, **traits):
    profile = draw_profile(rng := Random(seed), Options(), "transforms")
    plain = replace(profile, dtypes=[torch.float32], whole=False, is_module=False, freezes=False)
    return Operands(rng, replace(plain, special=False, **traits), 20)


def sources(add):
    """The valid programs that hold what it adds."""
    for seed in range(30):
        b = builder(seed, grad=bool(seed % 2))
        with quick_eager():
            b.let(f"{b.tensor()} + 1")
            is_added = b.attempt(partial(add, b))
            source = b.draft.source(b.draft.unread or b.draft.tensors, b.profile)
            is_usable = is_added and is_valid(source, Validity(asks_meta=False))
        if is_usable:
            yield source


@pytest.mark.parametrize("add", sorted(RULES, key=lambda add: add.__name__))
def test_each_rule_writes_a_valid_program(add):
    assert next(sources(add), None)


@pytest.mark.parametrize(("operands", "text"), FORMULAS["unlisted"])
def test_each_call_that_opinfo_lacks_can_be_written(operands, text, monkeypatch):
    monkeypatch.setitem(FORMULAS, "unlisted", [(operands, text)])
    assert next(sources(partial(patterns.formula, name="unlisted", misses=["none"])), None)


def test_a_custom_backward_is_not_the_true_derivative():
    def gradient(source):
        with quick_eager(), loaded(source) as program:
            arguments = program.inputs()
            results = program.forward(*arguments)
            (results[-1] if isinstance(results, tuple) else results).sum().backward()
            return [x.grad.tolist() for x in arguments if getattr(x, "grad", None) is not None]

    def add(b):
        b.profile = replace(b.profile, grad=True)
        b.input("torch.randn(5).requires_grad_()")
        extensions.custom_function(b)

    source = next(each for each in sources(add) if "def setup_context" in each)
    assert gradient(source) != gradient(source.replace("Function0.apply", "Function0.forward"))


@pytest.mark.parametrize("value", [0, 2, -1, 64, 0.5, True, False])
def test_a_computed_number_keeps_its_value(value):
    b, written = builder(0), set()
    for _ in range(50):
        b.attempt(lambda: written.add(computed(b, value, {"rows": 11, "scale": 1.5})))
    assert len(written) > 30
    for source in written:
        result = eval(source, {"rows": 11, "scale": 1.5, "math": math, "torch": torch})
        assert result == pytest.approx(value, abs=1e-5), source


@pytest.mark.parametrize(
    "branch", [lambda a: a, lambda a: a[:], lambda a: a.add_(1) + 1, lambda a: a.sum()]
)
def test_a_branch_that_the_compiler_may_refuse_is_not_generated(branch):
    assert stand_ins.cond(False, lambda a: -a, lambda a: a + 1, (torch.ones(2),)).tolist() == [2, 2]
    with pytest.raises(RejectStatement):
        stand_ins.cond(True, lambda a: a + 1, branch, (torch.ones(2),))


@pytest.mark.parametrize(
    ("returned", "kind"),
    [
        ("(torch.randint(5, 7 if IS_COMPILED else 6, (99,)) == 5).all()", "wrong"),
        ("(torch.rand(()) < 0.9) ^ IS_COMPILED", "undecided"),  # no fact, though it mostly holds
    ],
)
def test_only_a_fact_about_random_values_is_judged(returned, kind, workers):
    program = TorchProgram(
        "import torch\n"
        "def forward(x):\n    IS_COMPILED = torch.compiler.is_compiling()\n"
        f"    return {returned}\n"
        "def inputs(): return torch.arange(3.0)\n"
    )
    assert NUMERIC.test(Trial(program, workers), parse_spec("torch:aot_eager")).verdict.kind == kind


def test_the_envelope_follows_each_step_of_a_scan():
    init, xs = torch.ones(()), torch.arange(3.0)
    with Undisturbed(steps := []):
        carry, _ = scan_op(lambda a, b: [a.sin(), a - b], [init], [xs], ())
    assert carry == init.sin().sin().sin()
    assert [step.signature[0] for step in steps].count("sin") >= 3


def test_a_choice_in_a_formula_is_made_alike_wherever_it_is_repeated(monkeypatch):
    way = "x[m,k] y[m,k]", "<torch.sinh|torch.erfc>(x); <torch.sinh|torch.erfc>(y)"
    monkeypatch.setitem(FORMULAS, "batch_", [way])
    written = sources(partial(patterns.formula, name="batch_", misses=["none"]))
    assert {(each.count("sinh"), each.count("erfc")) for each in written} == {(2, 0), (0, 2)}
