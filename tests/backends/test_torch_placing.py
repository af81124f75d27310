"""Putting a torch program on a device, with `meta` for the GPU."""

import ast
from pathlib import Path

import pytest

from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen.torch.program.placing import CONSTRUCTORS, placed

torch = pytest.importorskip("torch")

from tensorsmith.backends.torch.capture.values import Snapshots  # noqa: E402
from tensorsmith.graphgen.torch.program import device  # noqa: E402
from tensorsmith.graphgen.torch.program.isolation import isolated  # noqa: E402
from tensorsmith.graphgen.torch.program.loading import call, opened  # noqa: E402

MODEL = TorchProgram(
    """\
import torch
from ramp import ramp


class Model(torch.nn.Linear):
    def forward(self, x):
        assert not torch.overrides.has_torch_function((x,))
        return super().forward(x) + torch.eye(3) + ramp()


forward = Model(20, 3)


def inputs():
    return torch.randn(3, 20, requires_grad=True) * torch.randint(5, (20,))
""",
    {"ramp.py": b"from torch import arange\n\n\ndef ramp():\n    return arange(3)\n"},
)


@pytest.fixture
def on_meta():
    device.use("meta")
    with isolated():
        yield
    device.use(None)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("torch.tensor([1.0])", "torch.tensor([1.0], device=D)"),
        ("'é', torch.zeros((3))", "'é', torch.zeros((3), device=D)"),
        ("torch.ones(\n  3,  # a\n)", "torch.ones(\n  3,  # a\n device=D)"),
        ("torch.ones(3  # a, b\n)", "torch.ones(3  # a, b\n, device=D)"),
        ("import torch as t; t.eye(2, device=None)", "import torch as t; t.eye(2, device=D)"),
        ("torch.tensor(torch.from_numpy(a))", "torch.tensor(torch.from_numpy(a).to(D), device=D)"),
        ("torch.load(file)", "torch.load(file, map_location=D)"),
        ("torch.load(f, torch.get_default_device())", "torch.load(f, torch.device(D))"),
        ("torch.autocast('cpu', dtype=half)", "torch.autocast(D, dtype=half)"),
        ("aten.full([2], 1, device='cpu')", "aten.full([2], 1, device=D)"),
        ("x.to(torch.device(type='cpu'))", "x.to(torch.device(type=D))"),
        ("torch.ones(2, device=x.device), torch.ones(2, **options), np.ones(2)", None),
        ("x.to(device='cpu'), x.cpu(), torch.ones(2, device='cpu:0')", None),
        ("x.cuda() * torch.tensor(2.0, device='cpu')", None),
        ("with torch.device('meta'): torch.ones(2)", None),
    ],
)
def test_the_device_is_written_into_the_source(source, expected):
    assert placed(source, "D") == (expected or source)


def test_every_constructor_that_follows_the_default_device_is_given_one():
    from torch.utils._device import _device_constructors

    assert _device_constructors() <= {eval(name) for name in CONSTRUCTORS}


def test_stored_programs_keep_their_lines():
    files = list((Path(__file__).parents[2] / "regressions").glob("*torch/*/program.py"))
    sources = [file.read_text("utf-8") for file in files]
    assert any(placed(source, "'cuda'") != source for source in sources)
    for source in sources:
        before, after = (ast.parse(each).body for each in (source, placed(source, "'cuda'")))
        assert [each.end_lineno for each in before] == [each.end_lineno for each in after]


def test_a_compiled_program_stays_on_its_device_with_no_default_one(on_meta):
    with opened(MODEL.serialized) as folder:
        instance = folder.load()
        compiled = torch.compile(instance.forward, backend="aot_eager", fullgraph=True)
        assert call(compiled, instance.inputs()).is_meta


def test_weights_and_inputs_are_those_of_the_cpu(on_meta):
    class Moves(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            result = op(*args, **(kwargs or {}))
            if result.is_meta:
                moved.extend(x for x in args if torch.is_tensor(x) and x.is_cpu)
            return result

    moved = []
    with opened(MODEL.serialized) as folder, Moves():
        folder.load().inputs()
    device.use(None)
    with opened(MODEL.serialized) as folder:
        instance = folder.load()
        (x,) = instance.inputs()
    weight, bias, drawn, factors = moved
    assert weight.equal(instance.forward.weight) and bias.equal(instance.forward.bias)
    assert x.equal(drawn * factors)


def test_what_the_reducer_captures_names_no_gpu(on_meta):
    sources = Snapshots().sources(["meta", torch.device("meta"), torch.device("cpu")])
    assert [placed(source, "D") for source in sources] == [*["torch.device(D)"] * 2, "'cpu:0'"]
