"""Probes and aiming in torch.compile."""

from dataclasses import replace
from random import Random

import pytest

from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.probes.outline import entry_probe
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.campaign.job.surveying import with_its_patterns
from tensorsmith.execute.baseline import like
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.checks.support import Supported
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.focus import Focus, fires, passes_of
from tensorsmith.feedback.messages import Advice, Entry
from tensorsmith.formats.torch.generator import TorchGenerator
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen.clues import Clues, phrases
from tensorsmith.graphgen.disk import write_files
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Support
from tensorsmith.triage.diagnosis import unreduced
from tensorsmith.triage.publishing import publish
from tensorsmith.triage.tester import Budget, Tester

SPEC = parse_spec("torch:inductor,screen=true")
# Dynamo traces its own polyfill of `sum`, and copies its templates for the dict and the `with`.
TRACED = TorchProgram("""
import torch
def forward(x, state):
    with torch.no_grad():
        state["y"] = sum([x, x.sin()])
        torch._dynamo.graph_break()
        return state["y"] + 1
def inputs():
    return torch.ones(3), {}
""")
ADDMM = TorchProgram("""
import torch
def forward(a, b, c):
    return (torch.mm(a, b) + c).sin()
def inputs():
    return torch.randn(3, 4), torch.randn(4, 5), torch.randn(5)
""")


@pytest.fixture(scope="module")
def workers():
    with Workers() as pool:
        pool.set_probes(SPEC)
        pool.warm_up(SPEC)
        yield pool


@pytest.fixture(scope="module")
def listed(workers):
    build, patterns, warnings = with_its_patterns(SPEC, workers)
    assert warnings == []
    return build, patterns


@pytest.fixture
def generator(workers, listed):
    return TorchGenerator(
        Advice({}), 1, GraphOptions(), False, Support(), SPEC, workers, patterns=listed[1]
    )


def titled(*titles):
    return Clues({}, {phrase: share for title in titles for phrase, share in phrases(title)})


def test_dynamo_traces_code_with_probes_and_sets_them(workers):
    result = NUMERIC.test(Trial(TRACED, workers), SPEC.with_key("grad", "false"))
    assert (result.outcome.status, result.verdict.kind) == (Status.RAN, "ok")
    assert entry_probe("torch/_dynamo/polyfills/builtins.py", "sum") in result.outcome.probes


@pytest.mark.parametrize(
    ("titles", "approach", "text"),
    [
        (["_trilinear"], "operator nn.functional.bilinear", "bilinear("),
        (["hardswish_backward"], "gradient nn.functional.hardswish", "requires_grad_()"),
        (["DequeVariable", "deque_rotate"], "python deque.rotate", ".rotate("),
    ],
)
def test_a_functions_name_leads_to_programs_that_call_it(generator, titles, approach, text):
    weights = generator.approaches(clues := titled(*titles))
    assert weights[approach] >= 0.99 * max(weights.values())
    program = generator.aimed(approach, clues, Random(0), 0).program
    assert text in program.source
    assert NUMERIC.test(Trial(program, generator.workers), SPEC.at("eager")).verdict.kind == "ok"


def test_a_pattern_of_inductors_is_fired_by_its_name(generator, workers, listed):
    focus = passes_of(Focus("unnecessary_dtype_convert"), SPEC, listed[0], workers)
    assert focus == ("pattern.unnecessary_dtype_convert",)
    build = replace(listed[0], watched=("pattern._private",))
    assert passes_of(Focus("_private"), SPEC, build, workers) == ("pattern._private",)
    generator.focus = passes_of(Focus("pointless_permute_pair"), SPEC, listed[0], workers)
    programs = (generator.candidates("pattern", Random(n), n)[0].program for n in range(8))
    results = (NUMERIC.test(Trial(program, workers), SPEC) for program in programs)
    assert any(fires(generator.focus, result, workers) for result in results)


def test_an_examples_other_operators_are_not_in_focus(workers, listed):
    assert passes_of(Focus("a.py", Entry.of(ADDMM)), SPEC, listed[0], workers) == ("pattern.addmm",)
    assert "pattern.addmm" in listed[0].reported_passes


def test_an_option_that_the_change_reads_is_switched_on_both_builds(listed):
    build, options = listed[0], compiler_of(SPEC).options
    clues = Clues({"permute_fusion": 1, "enable_unsafe_math_opt_flag": 1}, {})
    specs = {options.aimed(SPEC, build, Random(n), clues) for n in range(20)}
    assert specs == {SPEC, SPEC.with_key("on", "permute_fusion")}
    newer = SPEC.with_list("on", ["permute_fusion", "brand_new"])
    assert like(newer, parse_spec("torch"), build)[0].listed("on") == ("permute_fusion",)


def test_the_repro_of_a_program_that_is_no_longer_compiled_fails(workers, python, tmp_path):
    skipped = "    for _ in range(2):\n        torch._dynamo.graph_break()\n    return ("
    program = TorchProgram(ADDMM.source.replace("    return (", skipped))
    lost = Supported().test(Trial(program, workers), SPEC.at("aot_eager"))
    tester = Tester(workers, (), Budget(0))
    write_files(tmp_path, publish(unreduced(lost, tester), program, tester, in_a_hurry=True).files)
    done = python(tmp_path / "repro.py")
    assert done.status == 1 and "without compiling it" in done.err
