import ast
import re
from dataclasses import replace
from random import Random

import pytest

from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.torch import program_options
from tensorsmith.campaign.job.preflight import formats_for
from tensorsmith.campaign.planning import make_plan
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.messages import Advice, Entry
from tensorsmith.formats.torch.generator import TorchGenerator
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import GraphOptions, read_options
from tensorsmith.graphgen.support import Support
from tensorsmith.options import FuzzOptions
from tensorsmith.oracles.torch.observation import Observation

TORCH, EAGER = parse_spec("torch"), parse_spec("torch:eager")
USERS = TorchProgram(
    """\
import torch
from scale import SCALE


class Block(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.linear = torch.nn.Linear(width, width)

    def forward(self, x):
        hidden = self.linear(x).relu()
        return {"sum": (hidden * SCALE).sum(1)}


forward = Block(6)


def inputs():
    return torch.randn(4, 6)
""",
    {"scale.py": b"SCALE = 3\n"},
)


@pytest.fixture(scope="module")
def generator(workers):
    return TorchGenerator(Advice({}), 0, GraphOptions(), False, Support(), TORCH, workers)


def made(generator, count, strategy="random"):
    return [generator.candidates(strategy, Random(i), i)[0] for i in range(count)]


def with_flags(generator, nodes, ops=None, dtypes=None):
    options = read_options(nodes, ops, dtypes, None)
    options = TorchGenerator.checked(options, TORCH, generator.workers)
    return replace(generator, options=options, exact_nodes=True)


@pytest.fixture(scope="module")
def programs(generator):
    return [candidate.program for candidate in made(generator, 150)]


def test_every_program_runs_in_eager_and_has_its_gradients(programs, workers):
    for program in programs:
        if "torch.cond" not in program.source and "while_loop" not in program.source:  # slow
            outcome = workers.run(program, EAGER)
            assert outcome.status is Status.RAN, f"{outcome.message}\n{program.source}"
            assert not Observation.decoded(outcome.outputs[0]).backward_error, program.source


@pytest.mark.parametrize(
    "idiom",
    [
        r"x\d+\.\w+_\(",  # a write to an input
        r"\] \+?= ",
        "out=",
        "_foreach_",
        r"requires_grad_\(\)",
        "earlier_calls",
        r"class Model",
        "freezing",
        "channels_last",
        "complex",
    ],
)
def test_programs_hold_what_onnx_cannot_say(programs, idiom):
    assert any(re.search(idiom, program.source) for program in programs)


def test_the_command_writes_the_same_programs_whatever_came_before(
    programs, generator, tensorsmith, tmp_path
):
    done = tensorsmith("generate", "--format=Torch", "-n", 8, "--out", tmp_path, "--json")
    assert done.status == 0
    written = [(tmp_path / f"{i:06}" / "program.py").read_text() for i in range(8)]
    assert written == [program.source for program in programs[:8]]
    assert written == [candidate.program.source for candidate in made(generator, 8)]
    assert written[0] != made(replace(generator, seed=1), 1)[0].program.source


def test_flags_set_the_operators_the_dtypes_and_the_length(generator):
    for candidate in made(with_flags(generator, 4, "CumSum,F.relu", "half"), 10):
        source = candidate.program.source
        (forward,) = (n for n in ast.parse(source).body if getattr(n, "name", "") == "forward")
        called = {operation.op.rstrip("_") for operation in candidate.program.operations}
        assert called - {"size"} <= {"cumsum", "relu"}
        assert set(re.findall(r"dtype=torch\.(\w+)", source)) == {"float16"}
        statements = getattr(forward.body[0], "body", forward.body[:-1])
        assert len(statements) == 4


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"ops": "cumsun"}, "Did you mean cumsum?"),
        ({"dtypes": "flaot32"}, "Did you mean float32?"),
        ({"ops": "erf", "dtypes": "complex64"}, "no torch program can be made"),
        ({"nodes": 5000}, "200 at most"),
    ],
)
def test_flags_that_admit_no_program_name_their_cause(generator, flags, message):
    with pytest.raises(BadInput, match=message):
        with_flags(generator, **{"nodes": 3} | flags)


@pytest.mark.parametrize(
    ("backend", "flags", "formats"),
    [
        ("torch", {}, ["onnx", "torch"]),
        ("torch", {"format": "onnx"}, ["onnx"]),
        ("torch", {"invalid": True}, ["onnx"]),
        ("torch", {"ops": "ReduceSum"}, ["onnx"]),
        ("torch", {"ops": "index_put"}, ["torch"]),
        ("onnxruntime", {}, ["onnx"]),
    ],
)
def test_a_campaign_uses_the_formats_that_its_flags_admit(
    backend, flags, formats, workers, tmp_path
):
    plan, _ = make_plan(FuzzOptions(backend=[backend], out=tmp_path, tests=1, **flags), pytest.fail)
    assert list(formats_for(plan, plan.specs[0], workers)[0]) == formats


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fuzz --backend onnxruntime --format torch --tests 1", "does not take torch programs"),
        ("generate -n 1 --format trch", "Did you mean torch?"),
        ("generate -n 1 --format torch --opset 17", "--opset is not for torch programs"),
    ],
)
def test_a_format_that_cannot_be_had_is_refused(arguments, message, tensorsmith, tmp_path):
    assert tensorsmith(*arguments.split(), "--out", tmp_path / "out").is_refusal(message)
    assert not (tmp_path / "out").exists()


def test_a_users_program_has_valid_mutants_that_keep_its_modules(generator, workers):
    seeded = replace(generator, advice=Advice({}, seeds=(Entry.of(USERS),)))
    mutants = made(seeded, 20, "seed")
    assert len({mutant.program.source for mutant in mutants}) >= 15
    assert len({edit for mutant in mutants for edit in mutant.story}) >= 5
    for mutant in mutants:
        assert mutant.story and mutant.program.attachments == USERS.attachments
        assert workers.run(mutant.program, EAGER).status is Status.RAN, mutant.program.source


def test_a_seed_that_kills_eager_costs_only_its_mutants(generator):
    fatal = TorchProgram("import os\ndef forward(): os.abort()\ndef inputs(): return ()\n")
    seeded = replace(generator, advice=Advice({}, seeds=(Entry.of(fatal),)))
    assert made(seeded, 1, "seed")[0].program.source == made(generator, 1)[0].program.source


@pytest.mark.parametrize(
    ("focus", "words"), [("lowering.cummax", "cummax"), ("pattern.bmm_to_mm", "torch.bmm(")]
)
def test_most_programs_hold_what_is_in_focus(generator, focus, words):
    sources = [each.program.source for each in made(replace(generator, focus=(focus,)), 20)]
    assert sum(words in source for source in sources) >= 12


def test_every_random_option_is_one_that_the_build_has(programs, workers):
    build, compiler = workers.describe(TORCH), compiler_of(TORCH)
    inductor = TORCH.at("inductor").with_key("dynamic", "false")
    specs = [
        compiler.options.drawn(inductor, build, Random(seed), programs[seed % len(programs)])
        for seed in range(3000)
    ]
    drawn = {key for spec in specs for key, _ in spec.keys}
    too_new = "option.realize_" if build.version.startswith("2.11.") else ()
    assert drawn == {
        *(key for key in program_options.OPTION_KEYS if not key.startswith(too_new)),
        "option.cpp_wrapper",
        "dynamic",
        "passes",
        "export",
    }
    assert {spec.get("dynamic") for spec in specs} == {"false"}
    for spec in set(specs):
        workers.describe(spec)  # raises for an unknown name, or a value of the wrong type


def test_a_test_names_its_lowerings_decompositions_patterns_and_fusions(workers):
    program = TorchProgram(
        "import torch\n"
        "def forward(x):\n"
        "    a, b = torch.split(x, 4, 1)\n"
        "    y = torch.cat([a, b], 1).roll(1, 0).exp()\n"
        "    return y, y.sum(1)\n"
        "def inputs(): return torch.randn(3, 8)\n"
    )
    result = NUMERIC.test(
        Trial(program, workers), parse_spec("torch:inductor,passes=split_cat_pass")
    )
    rewrites = result.outcome.rewrites
    assert result.verdict.kind == "ok"
    assert {"lowering.exp", "decomposition.roll", "pattern.normalize_cat_default"} <= {*rewrites}
    assert any(name.startswith("fusion.vertical") for name in rewrites)


def test_export_refuses_a_program_that_needs_gradients(workers):
    outcome = workers.run(USERS, parse_spec("torch:inductor,export=true"))
    assert (outcome.status, outcome.message) == (
        Status.REFUSED,
        "AOTInductor computes no gradients",
    )
